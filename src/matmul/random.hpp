#pragma once

#include <cstdint>

#include "array/array.hpp"

namespace gpuc::matmul {

/// Standard normal f32 values. They depend only on `seed`, `stream` and their position, not on the thread count.
Array random_normal(Shape shape, std::uint64_t seed, std::uint64_t stream);

/// The same values rounded to a float type. For an integer type, they are scaled by 16 and rounded, so they fit i8.
Array random_operand(DType type, Shape shape, std::uint64_t seed, std::uint64_t stream);

/// The same for timing: in f64, the bits past f32's are random too. `modular` would be faster if they were zero.
Array benchmark_operand(DType type, Shape shape, std::uint64_t seed, std::uint64_t stream);

/// Scrambles a counter into 64 well-mixed bits (the SplitMix64 finaliser).
constexpr std::uint64_t scramble(std::uint64_t counter) {
  std::uint64_t bits = (counter + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

}  // namespace gpuc::matmul
