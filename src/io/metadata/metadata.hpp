#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "array/georeferencing.hpp"
#include "base/bytes.hpp"
#include "io/colour/cicp.hpp"

namespace gpuc {

/// PNG and BMP give their resolution in pixels per metre.
constexpr double metres_per_inch = 0.0254;

/// A PNG text chunk. A JPEG comment has the key "Comment".
struct TextEntry {
  std::string key;
  std::string text;  ///< UTF-8.
};

struct PngChunk {
  std::string type;
  Bytes data;
};

/// What a picture file says besides its pixels, free of any one format's wrapping. Empty means absent.
struct Metadata {
  Bytes icc;
  Bytes exif;       ///< From the TIFF header on.
  std::string xmp;  ///< One packet, with any extension merged in.
  Bytes iptc;       ///< IIM records.
  /// Set by a format whose container says how to turn the picture. It overrides EXIF's, in the same code.
  std::optional<int> orientation;
  std::vector<TextEntry> texts;
  std::optional<std::array<double, 2>> dots_per_inch;
  Bytes geotiff;       ///< A TIFF of one blank pixel with the file's georeferencing tags, until GDAL has read them.
  Georeferencing geo;  ///< What GDAL made of those, or of the file's sidecars.

  /// A file may also declare its colour space in these ways. declared_colour_space() combines them with `icc`.
  std::optional<Cicp> cicp;
  std::optional<Colorimetry> colorimetry;
  std::optional<double> peak_nits;   ///< Of an HDR picture.
  std::vector<PngChunk> png_colour;  ///< The chunks that gave those three, for a PNG result to carry.
};

}  // namespace gpuc
