#include "matmul/modular/precision.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "matmul/modular/moduli.hpp"

namespace gpuc::matmul {
namespace {

constexpr int max_operand_bits = 78;  // What residues.comp's limbs hold.

int greatest_exponent(const Survey& survey) { return survey.greatest_exponent - Survey::exponent_bias; }
int least_exponent(const Survey& survey) { return Survey::exponent_bias - survey.negated_least_exponent; }

// Whether every scale is a normal number, and no result overflows or is subnormal. Infinity and NaN have the greatest
// exponent of all.
bool has_safe_exponents(const Survey& a, const Survey& b) {
  constexpr int most_for_a_line = 900;
  constexpr int most = 1022;
  for (const Survey* survey : {&a, &b}) {
    if (!survey->is_zero() && std::max(greatest_exponent(*survey), -least_exponent(*survey)) > most_for_a_line)
      return false;
  }
  if (a.is_zero() || b.is_zero()) return true;
  return greatest_exponent(a) + greatest_exponent(b) <= most &&
         least_exponent(a) + least_exponent(b) - 2 * max_operand_bits >= -most;
}

// No entry of |A| |B| is below this, unless one of its lines is all zero. If a row has i values below one threshold and
// a column has j below another, then at least K - i - j of their products have both factors above.
double least_magnitude(const Survey& a, const Survey& b, std::size_t k) {
  std::array<double, Survey::levels> heights{};
  for (std::size_t level = 0; level < Survey::levels; ++level)
    heights.at(level) = Survey::threshold(level) - Survey::threshold(level + 1);
  double sum = 0;
  for (std::size_t i = 0; i < Survey::levels; ++i) {
    for (std::size_t j = 0; j < Survey::levels; ++j) {
      const double pairs = static_cast<double>(k) - a.below.at(i) - b.below.at(j);
      sum += heights.at(i) * heights.at(j) * std::max(pairs, 0.0);
    }
  }
  return sum;
}

// The most that rounding one operand adds to an entry, as a share of that entry of |A| |B|.
double rounding_error(const Survey& rounded, int bits, const Survey& other, double least_entry) {
  if (bits >= rounded.exact_bits) return 0;
  const double half_unit = std::ldexp(0.5, -bits);
  const double of_each_value = std::ldexp(half_unit, rounded.range_bits);
  return least_entry > 0 ? std::min(of_each_value, half_unit * other.one_norm / least_entry) : of_each_value;
}

// The first limit keeps the documented bound: the two errors' product at most doubles them, and rebuilding an entry
// costs 2^-52. The second makes the usual error about that of an ordinary sum, which is far below its bound.
double allowed_error(std::size_t k) {
  const auto terms = static_cast<double>(k);
  return std::min((terms - 1) / 2, 3 * std::sqrt(terms)) * 0x1p-53;
}

// By Cauchy and Schwarz, the product of two norms bounds an entry. It must stay clear of half the moduli's product.
std::optional<int> bits_left_for_b(int a_bits, std::size_t moduli, std::size_t k) {
  const double added_by_rounding = std::sqrt(static_cast<double>(k)) / 2;
  const double a_norm = std::ldexp(1, a_bits) + added_by_rounding;
  const double b_norm = 0.499 * product_of_moduli(moduli) / a_norm - added_by_rounding;
  if (b_norm < 1) return std::nullopt;
  return std::min(std::ilogb(b_norm), max_operand_bits);
}

}  // namespace

double Survey::threshold(std::size_t level) {
  return std::ldexp(static_cast<double>(7 - level % 4), -3 - static_cast<int>(level / 4));
}

std::variant<Precision, std::string> choose_precision(const Survey& a, const Survey& b, std::size_t k) {
  if (!has_safe_exponents(a, b)) return "the input holds infinity or NaN, or comes near to the limits of f64";
  if (a.is_zero() || b.is_zero()) return Precision{1, 0, 0};
  const double least_entry = least_magnitude(a, b, k);
  for (std::size_t moduli = 1; moduli <= max_moduli; ++moduli) {
    std::optional<Precision> best;
    double least_error = allowed_error(k);
    for (int a_bits = 0; a_bits <= max_operand_bits; ++a_bits) {
      const std::optional<int> b_bits = bits_left_for_b(a_bits, moduli, k);
      if (!b_bits) break;
      const double error = rounding_error(a, a_bits, b, least_entry) + rounding_error(b, *b_bits, a, least_entry);
      if (error > least_error) continue;
      least_error = error;
      best = {moduli, static_cast<std::size_t>(a_bits), static_cast<std::size_t>(*b_bits)};
    }
    if (best) return *best;
  }
  return "a row of A or a column of B spans too wide a range";
}

}  // namespace gpuc::matmul
