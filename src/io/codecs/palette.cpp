#include "io/codecs/palette.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace gpuc {

bool ColourIndex::add(ByteView pixels, std::size_t channels, MutableBytes indices) {
  IndexedPixels::Colour last{};
  std::optional<std::uint8_t> number;
  for (std::size_t i = 0, at = 0; at < pixels.size(); ++i, at += channels) {
    const IndexedPixels::Colour colour{pixels[at], pixels[at + 1], pixels[at + 2],
                                       channels == 4 ? pixels[at + 3] : std::uint8_t{0xff}};
    if (!number || std::bit_cast<std::uint32_t>(colour) != std::bit_cast<std::uint32_t>(last))
      number = number_of(last = colour);
    if (!number) return false;
    if (!indices.empty()) indices[i] = *number;
  }
  return true;
}

std::optional<std::uint8_t> ColourIndex::number_of(const IndexedPixels::Colour& colour) {
  std::size_t slot = std::bit_cast<std::uint32_t>(colour) * 0x9e3779b1 >> (32 - slot_bits);
  for (; numbers_[slot] != unused; slot = (slot + 1) % numbers_.size()) {
    if (colours_[numbers_[slot]] == colour) return static_cast<std::uint8_t>(numbers_[slot]);
  }
  if (colours_.size() == most_) return std::nullopt;
  numbers_[slot] = narrow<std::uint16_t>(colours_.size());
  colours_.push_back(colour);
  return static_cast<std::uint8_t>(numbers_[slot]);
}

// PNG lists alpha only up to the last entry that has any. Among the rest, like colours get like indices.
IndexedPixels ColourIndex::sorted(const Array& indices) const {
  std::vector<std::uint8_t> order(colours_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::uint8_t number) {
    const auto [red, green, blue, alpha] = colours_[number];
    return std::tuple(alpha, 2 * red + 5 * green + blue, colours_[number]);
  });
  IndexedPixels result{indices};
  std::array<std::uint8_t, max_palette_size> renumbered{};
  for (const std::uint8_t number : order) {
    renumbered.at(number) = narrow<std::uint8_t>(result.palette.size());
    result.palette.push_back(colours_[number]);
  }
  for (std::uint8_t& index : indices.bytes()) index = renumbered[index];
  return result;
}

std::optional<IndexedPixels> exact_palette(const Array& pixels, std::size_t most) {
  const PixelLayout layout = layout_of(pixels);
  // A row from the middle settles it for most photographs, before any memory is taken.
  if (!ColourIndex(most).add(pixels.row(layout.height / 2), layout.channels)) return std::nullopt;
  ColourIndex colours(most);
  const Array indices(DType::U8, {layout.height, layout.width});
  if (!colours.add(pixels.bytes(), layout.channels, indices.bytes())) return std::nullopt;
  return colours.sorted(indices);
}

}  // namespace gpuc
