#pragma once

#include "io/array_file.hpp"
#include "io/codecs/tiff_layout.hpp"

// A TIFF's values as they are stored. tiff_samples.hpp makes colours of them.

namespace gpuc {

/// Of the image that `tiff` is at, or of one band of it (from 0). Samples of fewer than 16 bits are widened to 8 or 16,
/// without scaling. Only one thread may read the array, and only while `tiff` stays as it is.
Array tiff_values(const TiffFile& tiff, const TiffLayout& layout, std::optional<std::size_t> band);

/// The same of a file's first image, for any thread. `band` is from 1.
ArrayFile open_tiff_array(RandomAccess bytes, const std::string& name, std::optional<std::size_t> band);

}  // namespace gpuc
