#include "term/painter.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include <fmt/compile.h>

namespace gpuc {
namespace {

using Rgb = std::array<int, 3>;
constexpr std::uint32_t unknown = ~0U;

// The 256 colours end in a 6x6x6 cube and 24 greys; the 16 before those are the user's to change. The cube's steps are
// coarse, so an ordered pattern, which stays still from frame to frame, picks between the levels on either side.
std::uint32_t indexed(const Rgb& colour, std::size_t x, std::size_t y) {
  constexpr std::array pattern{0, 8, 2, 10, 12, 4, 14, 6, 3, 11, 1, 9, 15, 7, 13, 5};
  const int threshold = pattern.at(y % 4 * 4 + x % 4);
  const auto [low, high] = std::ranges::minmax(colour);
  const bool is_dark = high < 48;  // The cube has nothing between 0 and 95.
  if (low < 247 && high > 3 && (is_dark || high - low <= 8 + threshold))
    return static_cast<std::uint32_t>(232 + std::clamp((colour[0] + colour[1] + colour[2] - 9) / 30, 0, 23));
  int cube = 0;
  for (const int value : colour) {
    const int sixteenths = value < 95 ? 16 * value / 95 : 16 + 16 * (value - 95) / 40;
    cube = cube * 6 + (sixteenths + 4 + threshold / 2) / 16;
  }
  return static_cast<std::uint32_t>(16 + cube);
}

char shade(const Rgb& upper, const Rgb& lower) {
  constexpr std::string_view ramp = " .:-=+*#%@";
  const int luma = (54 * (upper[0] + lower[0]) + 183 * (upper[1] + lower[1]) + 19 * (upper[2] + lower[2])) / 512;
  return ramp[static_cast<std::size_t>(luma) * ramp.size() / 256];
}

}  // namespace

std::string Painter::paint(ByteView rgb, Cells size, std::size_t rows) {
  if (std::exchange(size_, size) != size) forget();
  shown_.resize(size.columns * rows, {unknown, unknown});

  std::string text;
  Cell pen{unknown, unknown};
  for (std::size_t y = 0; y < rows; ++y) {
    bool in_place = false;
    for (std::size_t x = 0; x < size.columns; ++x) {
      const Cell cell = cell_at(rgb, size.columns, x, y);
      const bool changed = std::exchange(shown_[y * size.columns + x], cell) != cell;
      if (changed && !in_place) fmt::format_to(std::back_inserter(text), FMT_COMPILE("\x1b[{};{}H"), y + 1, x + 1);
      if (changed) put(text, cell, pen);
      in_place = changed;
    }
  }
  if (pen[1] != unknown) text += "\x1b[0m";
  return text;
}

std::string Painter::paint_lines(ByteView rgb, std::size_t columns) const {
  // An odd last row fills both halves of its cells.
  Bytes even = to_bytes(rgb);
  if (rgb.size() % (6 * columns) != 0) append(even, rgb.last(3 * columns));
  std::string text;
  for (std::size_t y = 0; y < even.size() / (6 * columns); ++y) {
    Cell pen{unknown, unknown};
    for (std::size_t x = 0; x < columns; ++x) put(text, cell_at(even, columns, x, y), pen);
    text += palette_ == Palette::Ascii ? "\n" : "\x1b[0m\n";
  }
  return text;
}

Painter::Cell Painter::cell_at(ByteView rgb, std::size_t columns, std::size_t x, std::size_t y) const {
  const auto pixel = [&](std::size_t half) {
    const ByteView samples = rgb.subspan(((2 * y + half) * columns + x) * 3, 3);
    return Rgb{samples[0], samples[1], samples[2]};
  };
  const auto code = [&](std::size_t half) {
    const Rgb colour = pixel(half);
    if (palette_ == Palette::Indexed) return indexed(colour, x, 2 * y + half);
    return static_cast<std::uint32_t>(colour[0] << 16 | colour[1] << 8 | colour[2]);
  };
  if (palette_ != Palette::Ascii) return {code(0), code(1)};
  const auto character = static_cast<std::uint32_t>(static_cast<unsigned char>(shade(pixel(0), pixel(1))));
  return {character, character};
}

// The upper half block has the foreground's colour above and the background's below.
void Painter::put(std::string& text, const Cell& cell, Cell& pen) const {
  if (palette_ == Palette::Ascii) return text.push_back(static_cast<char>(cell[0]));
  const bool is_plain = cell[0] == cell[1];
  for (std::size_t half = is_plain ? 1 : 0; half < 2; ++half) {
    const std::uint32_t colour = cell.at(half);
    if (std::exchange(pen.at(half), colour) == colour) continue;
    if (palette_ == Palette::Indexed) {
      fmt::format_to(std::back_inserter(text), FMT_COMPILE("\x1b[{}8;5;{}m"), 3 + half, colour);
    } else {
      fmt::format_to(std::back_inserter(text), FMT_COMPILE("\x1b[{}8;2;{};{};{}m"), 3 + half, colour >> 16,
                     colour >> 8 & 255, colour & 255);
    }
  }
  text += is_plain ? " " : "▀";
}

}  // namespace gpuc
