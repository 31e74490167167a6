#pragma once

#include "io/array_file.hpp"
#include "io/codecs/tiff_layout.hpp"

// A TIFF's values as they are stored. tiff_samples.hpp makes colours of them.

namespace gpuc {

/// A deferred array of the image that `tiff` is at, or of one band of it (from 0). Samples of fewer than 16 bits are
/// widened to 8 or 16, without scaling.
/// It borrows `tiff`, so only one thread may read it, and only while `tiff` stays at that image.
Array tiff_values(const TiffFile& tiff, const TiffLayout& layout, std::optional<std::size_t> band);

/// The same for a file's first page, but it owns the file, and any thread may read it. Here `band` counts from 1.
ArrayFile open_tiff_array(RandomAccess bytes, const std::string& name, std::optional<std::size_t> band);

}  // namespace gpuc
