#include "matmul/underflow.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <mutex>

#include "base/parallel.hpp"
#include "matmul/cpu.hpp"

namespace gpuc::matmul {
namespace {

// Among the values that are finite and not zero.
struct Magnitudes {
  float least = std::numeric_limits<float>::max();
  float greatest = 0;
};

Magnitudes magnitudes_of(std::span<const float> values) {
  constexpr std::int32_t infinity = 0x7f800000;
  Magnitudes all;
  std::mutex mutex;
  parallel_ranges(values.size(), 1 << 20, available_threads(), [&](std::size_t begin, std::size_t end) {
    // As integers, which order the same way and vectorise.
    std::int32_t least = infinity;
    std::int32_t greatest = 0;
    for (std::size_t i = begin; i < end; ++i) {
      const std::int32_t bits = std::bit_cast<std::int32_t>(values[i]) & 0x7fffffff;
      least = std::min(least, bits | (bits == 0 ? infinity : 0));
      greatest = std::max(greatest, bits & (bits < infinity ? -1 : 0));
    }
    const std::scoped_lock lock(mutex);
    all = {std::min(all.least, std::bit_cast<float>(least)), std::max(all.greatest, std::bit_cast<float>(greatest))};
  });
  return all;
}

}  // namespace

std::size_t mend_underflow(const Product& product) {
  constexpr double smallest_normal = std::numeric_limits<float>::min();
  constexpr double negligible = 0x1p-24;
  if (product.type != DType::F32) return 0;
  const Magnitudes a = magnitudes_of(view_as<float>(product.a));
  const Magnitudes b = magnitudes_of(view_as<float>(product.b));

  // The most that flushing can take from one term of a sum.
  double loss = static_cast<double>(a.least) * b.least * negligible < smallest_normal ? smallest_normal : 0;
  if (a.least < smallest_normal) loss += smallest_normal * (1.0 + b.greatest);
  if (b.least < smallest_normal) loss += smallest_normal * (1.0 + a.greatest);
  if (loss == 0) return 0;

  // NaN is suspect too: infinity times a flushed value makes one.
  const auto suspect = [&, safe = loss * static_cast<double>(product.dims.k) / negligible](float c) {
    return !(std::abs(c) >= safe);
  };
  std::size_t mended = 0;
  for (std::size_t index = 0; index < product.dims.count; ++index) {
    const Product one = product.at(index);
    const std::span<const float> c = view_as<float>(one.c);
    const auto first = std::ranges::find_if(c, suspect);
    if (first == c.end()) continue;
    const auto last = std::ranges::find_if(c.rbegin(), c.rend(), suspect);
    const std::size_t top = static_cast<std::size_t>(first - c.begin()) / one.dims.n;
    const std::size_t rows = one.dims.m - static_cast<std::size_t>(last - c.rbegin()) / one.dims.n - top;
    multiply_on_cpu(one.rows(top, rows));
    mended += rows;
  }
  return mended;
}

}  // namespace gpuc::matmul
