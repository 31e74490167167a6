#pragma once

#include <bit>
#include <cmath>

#include "calc/formula.hpp"

// What percentiles are made of. shaders/calc/keys.glsl and percentile.glsl do the same.

namespace gpuc::calc {

/// Where a percentile lies among sorted values: `weight` of the way from the one numbered `below` to the next.
struct Rank {
  /// NumPy's linear method, for at least one value.
  static Rank of(double percent, std::size_t count) {
    const double position = static_cast<double>(count - 1) * (percent / 100);
    return {static_cast<std::size_t>(position), position - std::floor(position)};
  }

  double between(double low, double high, bool is_median) const {
    if (weight == 0 || low == high) return low;
    if (is_median) return low / 2 + high / 2;
    return weight < 0.5 ? low + (high - low) * weight : high - (high - low) * (1 - weight);
  }

  std::size_t below = 0;
  double weight = 0;
};

/// A number whose order is that of the float. That of an F32 is in the high half.
inline std::uint64_t sort_key(double value, Type type) {
  constexpr std::uint64_t sign = std::uint64_t{1} << 63;
  if (type == Type::F32) {
    const std::uint64_t bits = std::uint64_t{std::bit_cast<std::uint32_t>(static_cast<float>(value))} << 32;
    return (bits & sign) != 0 ? ~bits >> 32 << 32 : bits | sign;
  }
  const auto bits = std::bit_cast<std::uint64_t>(value);
  return (bits & sign) != 0 ? ~bits : bits | sign;
}

inline double value_of_key(std::uint64_t key, Type type) {
  constexpr std::uint64_t sign = std::uint64_t{1} << 63;
  const std::uint64_t bits = (key & sign) != 0 ? key ^ sign : ~key;
  return type == Type::F32 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits >> 32)) : std::bit_cast<double>(bits);
}

}  // namespace gpuc::calc
