#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/bytes.hpp"
#include "term/palette.hpp"

namespace gpuc {

/// A size in character cells. A cell shows two pixels, one above the other.
struct Cells {
  std::size_t columns = 0;
  std::size_t rows = 0;
  bool operator==(const Cells&) const = default;
};

/// Turns pictures into the text that draws them at the top left of a terminal, sending only the cells that changed.
/// It remembers the last picture, and writes nothing itself. For one thread at a time.
class Painter {
 public:
  explicit Painter(Palette palette) : palette_(palette) {}

  /// `rgb` is 8-bit sRGB that fills `size`. Only the first `rows` are drawn; the caller may write over the rest.
  std::string paint(ByteView rgb, Cells size, std::size_t rows);
  /// The text that draws a picture of any height at the cursor, as lines.
  std::string paint_lines(ByteView rgb, std::size_t columns) const;
  /// Call it when the screen has been cleared, so that the next picture is drawn in full.
  void forget() { shown_.clear(); }

 private:
  /// Two colours, or a character twice.
  using Cell = std::array<std::uint32_t, 2>;
  Cell cell_at(ByteView rgb, std::size_t columns, std::size_t x, std::size_t y) const;
  void put(std::string& text, const Cell& cell, Cell& pen) const;

  Palette palette_;
  Cells size_;
  std::vector<Cell> shown_;
};

}  // namespace gpuc
