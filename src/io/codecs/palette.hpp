#pragma once

#include "io/codecs/image.hpp"

// Palettes for pictures of 8-bit RGB or RGBA.

namespace gpuc {

constexpr std::size_t max_palette_size = 256;

/// Builds a palette by numbering the distinct colours of the pixels that it is given. For one thread at a time.
class ColourIndex {
 public:
  explicit ColourIndex(std::size_t most) : most_(most) { numbers_.fill(unused); }

  /// Returns false once there are more than `most` colours. Unless `indices` is empty, it gets each pixel's index.
  bool add(ByteView pixels, std::size_t channels, MutableBytes indices = {});

  const std::vector<IndexedPixels::Colour>& colours() const { return colours_; }

  /// With the palette in the order that compresses best. It renumbers the indices in place.
  IndexedPixels sorted(const Array& indices) const;

 private:
  static constexpr std::uint16_t unused = 0xffff;
  static constexpr std::size_t slot_bits = 10;

  std::optional<std::uint8_t> number_of(const IndexedPixels::Colour& colour);

  std::size_t most_;
  std::vector<IndexedPixels::Colour> colours_;
  std::array<std::uint16_t, 1 << slot_bits> numbers_{};  ///< A hash table.
};

/// Nothing if the picture has more colours than that.
std::optional<IndexedPixels> exact_palette(const Array& pixels, std::size_t most);

/// Quantises to at most `most` colours, which must be 2 or more. A picture that has no more than that is unchanged.
/// Opaque pixels stay opaque, and transparent ones transparent.
IndexedPixels reduce_colours(const Array& pixels, std::size_t most, bool dither);

}  // namespace gpuc
