#include "matmul/modular/moduli.hpp"

#include <span>

#include "base/checked.hpp"

namespace gpuc::matmul {
namespace {

// From 256 down, each is the largest number that is coprime to those before it.
constexpr std::array<std::uint32_t, max_moduli> all_moduli{256, 255, 253, 251, 247, 241, 239, 233, 229, 227,
                                                           223, 217, 211, 199, 197, 193, 191, 181, 179, 173};
constexpr unsigned operand_limb_bits = 20;
constexpr unsigned result_limb_bits = 19;

// Of the moduli other than `left_out`.
ModuliTable::Limbs product_in_limbs(std::span<const std::uint32_t> moduli, std::uint32_t left_out) {
  ModuliTable::Limbs limbs{1};
  for (const std::uint32_t factor : moduli) {
    if (factor == left_out) continue;
    std::int64_t carry = 0;
    for (std::int32_t& limb : limbs) {
      const std::int64_t sum = std::int64_t{limb} * factor + carry;
      carry = &limb == &limbs.back() ? 0 : sum >> result_limb_bits;
      limb = narrow<std::int32_t>(sum - (carry << result_limb_bits));
    }
  }
  return limbs;
}

// Of the other moduli's product, modulo `value`.
std::uint32_t inverse_of_others(std::span<const std::uint32_t> moduli, std::uint32_t value) {
  std::uint32_t others = 1;
  for (const std::uint32_t factor : moduli) {
    if (factor != value) others = others * factor % value;
  }
  std::uint32_t inverse = 1;
  while (inverse * others % value != 1) ++inverse;
  return inverse;
}

std::array<std::int32_t, 4> limb_factors(std::uint32_t first, std::uint32_t value) {
  std::array<std::int32_t, 4> factors{};
  for (std::uint32_t factor = first; std::int32_t& slot : factors) {
    slot = narrow<std::int32_t>(factor);
    factor = (factor << operand_limb_bits) % value;
  }
  return factors;
}

}  // namespace

double product_of_moduli(std::size_t count) {
  double product = 1;
  for (const std::uint32_t value : std::span(all_moduli).first(count)) product *= value;
  return product;
}

ModuliTable::ModuliTable(std::size_t count) : whole_product(product_in_limbs(std::span(all_moduli).first(count), 0)) {
  const auto in_use = std::span(all_moduli).first(count);
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint32_t value = in_use[i];
    moduli.at(i) = {.a_factors = limb_factors(inverse_of_others(in_use, value), value),
                    .b_factors = limb_factors(1, value),
                    .weight = product_in_limbs(in_use, value),
                    .value = value,
                    .reciprocal = narrow<std::uint32_t>(ceil_div(std::size_t{1} << 38, value)),
                    .bias = narrow<std::uint32_t>(round_up(std::size_t{1} << 29, value) + 128),
                    .inverse = 1 / static_cast<float>(value)};
  }
}

}  // namespace gpuc::matmul
