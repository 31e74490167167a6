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
  long double least = std::numeric_limits<double>::max();
  long double greatest = 0;
};

template <class Real>
Magnitudes magnitudes_of(std::span<const Real> values) {
  using Bits = std::conditional_t<sizeof(Real) == 4, std::int32_t, std::int64_t>;
  constexpr auto infinity = std::bit_cast<Bits>(std::numeric_limits<Real>::infinity());
  Magnitudes all;
  std::mutex mutex;
  parallel_ranges(values.size(), 1 << 20, available_threads(), [&](std::size_t begin, std::size_t end) {
    // As integers, which order the same way and vectorise.
    Bits least = infinity;
    Bits greatest = 0;
    for (std::size_t i = begin; i < end; ++i) {
      const Bits bits = std::bit_cast<Bits>(values[i]) & std::numeric_limits<Bits>::max();
      least = std::min<Bits>(least, bits | (bits == 0 ? infinity : 0));
      greatest = std::max<Bits>(greatest, bits & (bits < infinity ? -1 : 0));
    }
    const std::scoped_lock lock(mutex);
    all.least = std::min<long double>(all.least, std::bit_cast<Real>(least));
    all.greatest = std::max<long double>(all.greatest, std::bit_cast<Real>(greatest));
  });
  return all;
}

template <class Real>
std::size_t redo_flushed_rows(const Product& product) {
  constexpr long double smallest_normal = std::numeric_limits<Real>::min();
  constexpr long double negligible = std::numeric_limits<Real>::epsilon() / 2;
  const Magnitudes a = magnitudes_of(view_as<Real>(product.a));
  const Magnitudes b = magnitudes_of(view_as<Real>(product.b));

  // The most that flushing can take from one term of a sum.
  long double loss = a.least * b.least * negligible < smallest_normal ? smallest_normal : 0;
  if (a.least < smallest_normal) loss += smallest_normal * (1 + b.greatest);
  if (b.least < smallest_normal) loss += smallest_normal * (1 + a.greatest);
  if (loss == 0) return 0;

  // NaN is suspect too: infinity times a flushed value makes one.
  const auto safe = static_cast<double>(loss * static_cast<long double>(product.dims.k) / negligible);
  const auto suspect = [safe](Real c) { return !(std::abs(c) >= safe); };
  std::size_t redone = 0;
  for (std::size_t index = 0; index < product.dims.count; ++index) {
    const Product one = product.at(index);
    const std::span<const Real> c = view_as<Real>(one.c);
    const auto first = std::ranges::find_if(c, suspect);
    if (first == c.end()) continue;
    const auto last = std::ranges::find_if(c.rbegin(), c.rend(), suspect);
    const std::size_t top = static_cast<std::size_t>(first - c.begin()) / one.dims.n;
    const std::size_t rows = one.dims.m - static_cast<std::size_t>(last - c.rbegin()) / one.dims.n - top;
    multiply_on_cpu(one.rows(top, rows));
    redone += rows;
  }
  return redone;
}

}  // namespace

std::size_t redo_underflowed_rows(const Product& product) {
  if (product.type == DType::F64) return redo_flushed_rows<double>(product);
  return product.type == DType::F32 ? redo_flushed_rows<float>(product) : 0;
}

}  // namespace gpuc::matmul
