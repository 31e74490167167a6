#include "matmul/verify.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <vector>

#include "base/parallel.hpp"
#include "matmul/random.hpp"

namespace gpuc::matmul {
namespace {

struct Entry {
  double got = 0;
  double exact = 0;
  double magnitude = 0;  // of |A| |B|
  float plain = 0;       // summed in order, in f32
};

Entry evaluate(const Product& product, std::size_t index) {
  const auto [m, n, k] = product.dims;
  Entry entry{.got = product.c[index]};
  for (std::size_t depth = 0; depth < k; ++depth) {
    const double term = static_cast<double>(product.a[index / n * k + depth]) * product.b[depth * n + index % n];
    entry.exact += term;
    entry.magnitude += std::abs(term);
    entry.plain = static_cast<float>(entry.plain + term);
  }
  return entry;
}

bool is_acceptable(const Entry& entry, std::size_t k) {
  if (std::isnan(entry.exact)) return std::isnan(entry.got);
  // Where f32 can overflow, the outcome depends on the order of the sum.
  if (!std::isfinite(entry.got)) {
    return entry.got == entry.exact || entry.magnitude >= std::numeric_limits<float>::max();
  }
  if (std::isinf(entry.exact)) return false;
  const double underflow = static_cast<double>(k) * std::numeric_limits<float>::min();
  const double plain_error = std::isfinite(entry.plain) ? std::abs(entry.plain - entry.exact) : 0;
  return std::abs(entry.got - entry.exact) <= std::max(entry_tolerance * entry.magnitude, 2 * plain_error) + underflow;
}

}  // namespace

void Accuracy::check(const Product& product, std::size_t samples) {
  const std::size_t size = product.c.size();
  const std::array corners{size - 1, std::size_t{0}, product.dims.n - 1, size - product.dims.n};
  std::vector<Entry> entries(std::min(size, samples));
  parallel_ranges(entries.size(), 64, available_threads(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      const std::size_t sampled = i < corners.size() ? corners.at(i) : scramble(i) % size;
      entries[i] = evaluate(product, size <= samples ? i : sampled);
    }
  });
  for (const Entry& entry : entries) {
    ++checked;
    if (!is_acceptable(entry, product.dims.k)) ++out_of_tolerance;
    const double error = std::abs(entry.got - entry.exact);
    if (!std::isfinite(error)) continue;
    if (entry.magnitude > 0) worst_entry = std::max(worst_entry, error / entry.magnitude);
    error_squares += error * error;
    reference_squares += entry.exact * entry.exact;
  }
}

std::size_t affordable_samples(const Dims& dims) {
  constexpr std::size_t terms = 1 << 24;
  return std::clamp<std::size_t>(terms / std::max<std::size_t>(dims.k, 1), 16, 1 << 18);
}

}  // namespace gpuc::matmul
