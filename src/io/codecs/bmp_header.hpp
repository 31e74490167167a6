#pragma once

#include <array>

#include "io/metadata/metadata.hpp"

namespace gpuc {

/// What a BMP file says before its pixels, in any version of the header from Windows or OS/2. The views are into the
/// file.
struct BmpHeader {
  enum class Coding { Plain, Runs, Jpeg, Png };

  /// Throws if it is damaged, or of a kind that is not read.
  explicit BmpHeader(ByteView file);

  std::size_t width = 0;
  std::size_t height = 0;
  bool top_down = false;
  std::size_t bits = 0;
  Coding coding = Coding::Plain;
  std::array<std::uint32_t, 4> masks{};  ///< Of red, green, blue and alpha, for 16 bits and more.
  bool alpha_is_declared = false;
  std::array<std::array<std::uint8_t, 3>, 256> palette{};  ///< Black beyond the file's own entries.
  Metadata metadata;                                       ///< Its resolution and colour space.
  ByteView data;
};

}  // namespace gpuc
