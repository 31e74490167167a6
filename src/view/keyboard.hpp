#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

namespace gpuc::view {

/// Shadertoy's keyboard texture. A column is a key, by its code in JavaScript. The first row says whether it is down,
/// the second whether it went down in this frame, and the third flips at each press.
///
/// A terminal reports no releases, only repeats while a key is held. So a key is down for a moment after each report.
class Keyboard {
 public:
  static constexpr std::size_t keys = 256;
  static constexpr std::size_t rows = 3;
  static constexpr std::uint8_t left_arrow = 37;  ///< Up, right and down follow it.

  /// The key that types this character on a US keyboard, if there is one.
  static std::optional<std::uint8_t> code_of(char character);

  /// Moves on to a frame, which is `seconds` after the last, with the keys that were reported in between.
  void advance(double seconds, std::span<const std::uint8_t> reported);

  /// Each is 0 or 255.
  const std::array<std::uint8_t, rows * keys>& texels() const { return texels_; }

 private:
  std::array<std::uint8_t, rows * keys> texels_{};
  std::array<double, keys> seconds_left_{};
};

}  // namespace gpuc::view
