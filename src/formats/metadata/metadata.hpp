#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "base/bytes.hpp"

namespace gpuc {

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
  std::vector<TextEntry> texts;
  std::vector<PngChunk> png_colour;  ///< gAMA, cHRM, sRGB and cICP: carried from PNG to PNG, never applied.
  std::optional<std::array<double, 2>> dots_per_inch;
};

}  // namespace gpuc
