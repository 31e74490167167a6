#include "term/palette.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace gpuc {

Palette guess_palette(const TerminalEnvironment& environment) {
  // A locale that names no character set is mostly a container's, shown on a terminal that speaks UTF-8.
  const std::string locale = lower_case(environment.locale);
  const bool lacks_blocks = locale.find('.') != std::string::npos && locale.find("utf") == std::string::npos;
  if (environment.no_color || lacks_blocks) return Palette::Ascii;
  if (environment.colorterm == "truecolor" || environment.colorterm == "24bit") return Palette::TrueColour;

  constexpr std::array<std::string_view, 6> full{"direct", "kitty", "alacritty", "foot", "wezterm", "ghostty"};
  if (std::ranges::any_of(full,
                          [&](std::string_view name) { return environment.term.find(name) != std::string_view::npos; }))
    return Palette::TrueColour;
  const bool plain = environment.term.empty() || environment.term == "dumb" || environment.term == "ansi" ||
                     environment.term.starts_with("vt");
  return plain && !environment.term.starts_with("vte") ? Palette::Ascii : Palette::Indexed;
}

}  // namespace gpuc
