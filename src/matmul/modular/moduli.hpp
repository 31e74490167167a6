#pragma once

// The residue number system of `modular`: pairwise coprime moduli that fit a byte, and the constants of its shaders.

#include <array>
#include <cstdint>

namespace gpuc::matmul {

constexpr std::size_t max_moduli = 20;

/// The product of the first `count` moduli.
double product_of_moduli(std::size_t count);

/// Laid out as in shaders/matmul/modular/moduli.glsl. Below, M is the product of the moduli in use.
struct ModuliTable {
  /// A whole number in limbs of 19 bits, from the lowest. The last takes all that is left.
  using Limbs = std::array<std::int32_t, 8>;

  struct Modulus {
    /// What each 20-bit limb of an operand counts for. A's include the inverse of M / value, which the Chinese
    /// remainder theorem would otherwise apply to each entry of C.
    std::array<std::int32_t, 4> a_factors;
    std::array<std::int32_t, 4> b_factors;
    Limbs weight;  ///< M / value.
    std::uint32_t value;
    std::uint32_t reciprocal;  ///< 2^38 / value, rounded up: exact for quotients of numbers up to about 2^30.
    std::uint32_t bias;        ///< At least 2^29, and congruent to 128.
    float inverse;
  };

  explicit ModuliTable(std::size_t count);

  Limbs whole_product;
  std::array<Modulus, max_moduli> moduli{};
};

}  // namespace gpuc::matmul
