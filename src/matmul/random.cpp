#include "matmul/random.hpp"

#include <cmath>
#include <numbers>

#include "array/convert.hpp"
#include "base/parallel.hpp"

namespace gpuc::matmul {

Array random_normal(Shape shape, std::uint64_t seed, std::uint64_t stream) {
  Array array(DType::F32, std::move(shape));
  const std::span<float> values = array.values<float>();
  const std::uint64_t start = scramble(scramble(seed) + stream);
  constexpr std::size_t even_grain = 1 << 16;
  parallel_ranges(values.size(), even_grain, available_threads(), [&](std::size_t begin, std::size_t end) {
    // The Box-Muller transform, which gives two values at a time.
    for (std::size_t i = begin; i < end; i += 2) {
      const std::uint64_t bits = scramble(start + i);
      const double radius = std::sqrt(-2 * std::log((static_cast<double>(bits >> 32) + 0.5) * 0x1p-32));
      const auto angle = static_cast<float>(static_cast<double>(bits & 0xffffffff) * 0x1p-31 * std::numbers::pi);
      values[i] = static_cast<float>(radius) * std::cos(angle);
      if (i + 1 < end) values[i + 1] = static_cast<float>(radius) * std::sin(angle);
    }
  });
  return array;
}

Array random_operand(DType type, Shape shape, std::uint64_t seed, std::uint64_t stream) {
  Array values = random_normal(std::move(shape), seed, stream);
  if (!is_float(type)) {
    for (float& value : values.values<float>()) value = std::round(value * 16);
  }
  return convert(std::move(values), type);
}

Array benchmark_operand(DType type, Shape shape, std::uint64_t seed, std::uint64_t stream) {
  constexpr unsigned bits_past_f32 = 29;
  Array array = random_operand(type, std::move(shape), seed, stream);
  if (type != DType::F64) return array;
  for (std::uint64_t counter = scramble(stream); std::uint64_t& bits : mutable_view_as<std::uint64_t>(array.bytes()))
    bits |= scramble(counter++) >> (64 - bits_past_f32);
  return array;
}

}  // namespace gpuc::matmul
