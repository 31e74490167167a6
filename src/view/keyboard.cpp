#include "view/keyboard.hpp"

#include <algorithm>
#include <string_view>

namespace gpuc::view {

std::optional<std::uint8_t> Keyboard::code_of(char character) {
  // Characters whose keys have consecutive codes.
  struct Run {
    std::string_view characters;
    std::size_t first_code;
  };
  constexpr std::array<Run, 12> runs{{{"abcdefghijklmnopqrstuvwxyz", 65},
                                      {"ABCDEFGHIJKLMNOPQRSTUVWXYZ", 65},
                                      {"0123456789", 48},
                                      {")!@#$%^&*(", 48},
                                      {";=,-./`", 186},
                                      {":+<_>?~", 186},
                                      {"[\\]'", 219},
                                      {"{|}\"", 219},
                                      {"\x7f\t", 8},
                                      {"\r", 13},
                                      {"\n", 13},
                                      {" ", 32}}};
  for (const auto& [characters, first_code] : runs) {
    const std::size_t at = characters.find(character);
    if (at != std::string_view::npos) return static_cast<std::uint8_t>(first_code + at);
  }
  return std::nullopt;
}

void Keyboard::advance(double seconds, std::span<const std::uint8_t> reported) {
  constexpr double held_seconds = 0.12;  // Longer than the gap between a keyboard's repeats.
  constexpr std::uint8_t on = 255;
  for (std::size_t key = 0; key < keys; ++key) {
    const bool is_reported = std::ranges::count(reported, key) > 0;
    const bool is_pressed = is_reported && texels_.at(key) == 0;
    double& left = seconds_left_.at(key);
    left = is_reported ? held_seconds : std::max(left - seconds, 0.0);
    texels_.at(key) = left > 0 ? on : 0;
    texels_.at(keys + key) = is_pressed ? on : 0;
    if (is_pressed) texels_.at(2 * keys + key) ^= on;
  }
}

}  // namespace gpuc::view
