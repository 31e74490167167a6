#pragma once

#include <concepts>
#include <cstddef>
#include <utility>

#include "base/error.hpp"

namespace gpuc {

/// Converts between integer types, and throws rather than change the value.
template <std::integral To, std::integral From>
constexpr To narrow(From value) {
  if (!std::in_range<To>(value)) throw Error(ErrorKind::Job, "a size is too large to handle");
  return static_cast<To>(value);
}

/// Multiplies sizes that came from outside, and throws on overflow.
template <std::convertible_to<std::size_t>... Factors>
constexpr std::size_t checked_product(Factors... factors) {
  std::size_t product = 1;
  if ((__builtin_mul_overflow(product, factors, &product) || ...)) {
    throw Error(ErrorKind::Job, "a size is too large to handle");
  }
  return product;
}

constexpr std::size_t ceil_div(std::size_t value, std::size_t divisor) {
  return value / divisor + (value % divisor != 0 ? 1 : 0);
}

constexpr std::size_t round_up(std::size_t value, std::size_t multiple) { return ceil_div(value, multiple) * multiple; }

constexpr std::size_t round_down(std::size_t value, std::size_t multiple) { return value / multiple * multiple; }

constexpr std::size_t kibibyte = 1024;
constexpr std::size_t mebibyte = 1024 * kibibyte;
constexpr std::size_t gibibyte = 1024 * mebibyte;

}  // namespace gpuc
