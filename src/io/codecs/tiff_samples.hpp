#pragma once

#include "io/codecs/codec.hpp"
#include "io/codecs/tiff_layout.hpp"
#include "io/metadata/exif.hpp"

namespace gpuc {

/// What a TIFF image's bands mean.
struct TiffBands : TiffLayout {
  /// Throws if its samples are of a kind that is not read. `tags` are the page's as the file has them, since libtiff
  /// makes up some that are missing.
  TiffBands(const TiffFile& tiff, const Exif& tags);

  ColourModel model = ColourModel::Rgb;
  std::size_t colours = 1;
  std::array<std::size_t, 4> colour_bands{0, 1, 2, 3};  ///< The first `colours` of them count.
  std::optional<std::size_t> alpha_band;
  bool premultiplied = false;
  bool needs_libtiff_conversion = false;  ///< YCbCr and LogLuv.

  std::size_t used() const { return colours + (alpha_band ? 1 : 0); }
};

/// Reads colour and alpha into an Image that has nothing else yet.
Image read_tiff_samples(const TiffFile& tiff, const TiffBands& bands, const DecodeOptions& options);

}  // namespace gpuc
