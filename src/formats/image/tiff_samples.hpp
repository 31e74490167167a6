#pragma once

#include "formats/image/codec.hpp"
#include "formats/image/tiff_layout.hpp"

namespace gpuc {

/// What a TIFF image's bands mean.
struct TiffBands : TiffLayout {
  /// Throws if its samples are of a kind that is not read. `lists_extras` is whether the file itself has the
  /// ExtraSamples tag, which libtiff makes up where it is missing.
  TiffBands(const TiffFile& tiff, bool lists_extras);

  ColourModel model = ColourModel::Rgb;
  std::size_t colours = 1;  ///< The bands that hold colour, which come first.
  std::optional<std::size_t> alpha_band;
  bool premultiplied = false;
  bool needs_libtiff_conversion = false;  ///< YCbCr and LogLuv.

  std::size_t used() const { return colours + (alpha_band ? 1 : 0); }
};

/// Reads colour and alpha into an Image that has nothing else yet.
Image read_tiff_samples(const TiffFile& tiff, const TiffBands& bands, const DecodeOptions& options);

}  // namespace gpuc
