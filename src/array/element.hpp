#pragma once

// A C++ type for each DType, so that one generic function can serve them all.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <utility>

#include "base/dtype.hpp"

namespace gpuc {

/// A 16-bit float, for storage only: arithmetic is done on its value(). IEEE half has 10 fraction bits, and bfloat16
/// has 7.
template <int FractionBits>
class ShortFloat {
 public:
  ShortFloat() = default;

  /// Rounds to nearest, with ties to even.
  explicit ShortFloat(double number) : bits_(std::signbit(number) ? sign : 0) {
    const double magnitude = std::abs(number);
    const int exponent = std::max(static_cast<int>(std::bit_cast<std::uint64_t>(magnitude) >> 52) - 1023, 1 - bias);
    if (exponent > bias) {
      bits_ |= infinity;
      if (std::isnan(number)) bits_ |= quiet;
      return;
    }
    // Adding this power of two leaves our last place as the double's last place, so the hardware does the rounding.
    const std::uint64_t big = static_cast<std::uint64_t>(exponent + 52 - FractionBits + 1023) << 52;
    const auto units = static_cast<int>(std::bit_cast<std::uint64_t>(magnitude + std::bit_cast<double>(big)) - big);
    bits_ |= static_cast<std::uint16_t>(((exponent + bias - 1) << FractionBits) + units);
  }

  float value() const {
    constexpr auto rebias = std::bit_cast<float>(std::uint32_t{254 - bias} << 23);
    const std::uint32_t magnitude = bits_ & (sign - 1U);
    const std::uint32_t moved = magnitude << (23 - FractionBits);
    const float size =
        magnitude >= infinity ? std::bit_cast<float>(moved | 0x7f800000) : std::bit_cast<float>(moved) * rebias;
    return bits_ & sign ? -size : size;
  }

 private:
  static constexpr int bias = (1 << (14 - FractionBits)) - 1;
  static constexpr std::uint16_t sign = 0x8000;
  static constexpr std::uint16_t infinity = (2 * bias + 1) << FractionBits;
  static constexpr std::uint16_t quiet = 1 << (FractionBits - 1);
  std::uint16_t bits_ = 0;
};

using Half = ShortFloat<10>;
using BrainFloat = ShortFloat<7>;

/// The element of DType::Bool. A file's byte may hold any value, which a C++ bool may not; all but 0 are true.
class Truth {
 public:
  Truth() = default;
  explicit Truth(double number) : byte_(number != 0 ? 1 : 0) {}
  std::uint8_t value() const { return byte_ != 0 ? 1 : 0; }

 private:
  std::uint8_t byte_ = 0;
};

/// The element as a built-in number, exactly.
template <class Element>
auto number_of(Element element) {
  if constexpr (std::is_arithmetic_v<Element>) {
    return element;
  } else {
    return element.value();
  }
}

/// Returns false if the number does not fit the type, by the rules of convert().
template <class To, class Number>
bool convert_element(Number number, To& result) {
  if constexpr (std::is_class_v<To>) {
    result = To(static_cast<double>(number));
  } else if constexpr (std::floating_point<To>) {
    result = static_cast<To>(number);
  } else if constexpr (std::integral<Number>) {
    result = static_cast<To>(+number);
    return std::in_range<To>(number);
  } else {
    constexpr auto limit = static_cast<Number>(To{1} << (std::numeric_limits<To>::digits - 1)) * 2;
    const bool in_range = number >= static_cast<Number>(std::numeric_limits<To>::min()) && number < limit;
    result = in_range ? static_cast<To>(number) : 0;
    return static_cast<Number>(result) == number;
  }
  return !std::isinf(number_of(result)) || std::isinf(number);
}

/// Calls `work` with a zero of the C++ type that stores `dtype`.
template <class Work>
auto with_element(DType dtype, const Work& work) {
  if (dtype == DType::Bool) return work(Truth{});
  if (dtype == DType::U8) return work(std::uint8_t{});
  if (dtype == DType::I8) return work(std::int8_t{});
  if (dtype == DType::U16) return work(std::uint16_t{});
  if (dtype == DType::I16) return work(std::int16_t{});
  if (dtype == DType::U32) return work(std::uint32_t{});
  if (dtype == DType::I32) return work(std::int32_t{});
  if (dtype == DType::U64) return work(std::uint64_t{});
  if (dtype == DType::I64) return work(std::int64_t{});
  if (dtype == DType::F16) return work(Half{});
  if (dtype == DType::BF16) return work(BrainFloat{});
  if (dtype == DType::F32) return work(float{});
  return work(double{});
}

}  // namespace gpuc
