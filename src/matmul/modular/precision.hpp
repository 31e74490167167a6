#pragma once

// Chooses how many moduli a product needs. docs/matmul.md has the argument.

#include <array>
#include <cstdint>
#include <string>
#include <variant>

namespace gpuc::matmul {

/// What shaders/matmul/modular/survey.comp finds in one operand. Each field is a maximum over the lines that are not
/// all zero, and all are zero if there is no such line.
///
/// A line's exponent is a power of two that its Euclidean norm does not pass. Magnitudes here are relative to that.
struct Survey {
  static constexpr int exponent_bias = 2048;
  static constexpr std::size_t levels = 96;

  /// Four to an octave, from 7/8 down.
  static double threshold(std::size_t level);

  bool is_zero() const { return greatest_exponent == 0; }

  std::int32_t greatest_exponent;           ///< Plus the bias.
  std::int32_t negated_least_exponent;      ///< Likewise.
  std::int32_t exact_bits;                  ///< Scaling by 2 to this power makes every value whole.
  std::int32_t range_bits;                  ///< And by 2 to this, makes every value that is not zero at least 1.
  float one_norm;                           ///< No less than the sum of a line's magnitudes.
  std::array<std::uint32_t, levels> below;  ///< No fewer than a line's values that are below each level's threshold.
};

struct Precision {
  std::size_t moduli;
  std::size_t a_bits;  ///< Rows of A are scaled to a norm of at most 2 to this power, and rounded to whole numbers.
  std::size_t b_bits;
};

/// The fewest moduli that keep every entry within the f64 bound, or why there are not enough.
std::variant<Precision, std::string> choose_precision(const Survey& a, const Survey& b, std::size_t k);

}  // namespace gpuc::matmul
