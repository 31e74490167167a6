#pragma once

#include <array>
#include <string_view>

#include "base/names.hpp"

namespace gpuc {

/// What a terminal can draw with.
enum class Palette { TrueColour, Indexed, Ascii };

constexpr std::array<Named<Palette>, 3> palettes{
    {{"truecolor", Palette::TrueColour}, {"256", Palette::Indexed}, {"ascii", Palette::Ascii}}};

/// The environment variables that describe the terminal. Empty means unset.
struct TerminalEnvironment {
  std::string_view term;
  std::string_view colorterm;
  std::string_view locale;
  bool no_color = false;
};

Palette guess_palette(const TerminalEnvironment& environment);

}  // namespace gpuc
