#pragma once

#include <array>
#include <span>
#include <string>

#include "base/bytes.hpp"
#include "base/names.hpp"
#include "term/painter.hpp"

// Still pictures among a terminal's lines of text.

namespace gpuc {

enum class Graphics { Kitty, Sixel, Blocks };

constexpr std::array<Named<Graphics>, 3> graphics_protocols{
    {{"kitty", Graphics::Kitty}, {"sixel", Graphics::Sixel}, {"blocks", Graphics::Blocks}}};

struct TerminalWindow {
  Graphics graphics = Graphics::Blocks;  ///< The best that it has.
  Cells size{80, 24};
  std::array<std::size_t, 2> cell_pixels{8, 16};  ///< Across and down.
};

/// Asks the terminal, and waits a moment for its answer. `term` is the value of TERM.
TerminalWindow probe_terminal(int descriptor, std::string_view term);

/// These give the text that draws a picture at the cursor, and leaves that on the line below.
std::string kitty_picture(ByteView png);
std::string sixel_picture(ByteView indices, std::size_t width, std::span<const std::array<std::uint8_t, 4>> palette);

}  // namespace gpuc
