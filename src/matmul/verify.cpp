#include "matmul/verify.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <vector>

#include "array/element.hpp"
#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "matmul/random.hpp"

namespace gpuc::matmul {
namespace {

struct Entry {
  long double error = 0;
  long double exact = 0;
  long double magnitude = 0;  // of |A| |B|
  bool acceptable = false;
};

template <class Sum, class Wide>
bool is_acceptable(Wide got, Wide exact, Wide magnitude, Sum plain, const Product& product) {
  if (std::isnan(exact)) return std::isnan(got);
  // Where the sum can overflow, the outcome depends on its order.
  if (!std::isfinite(got)) return got == exact || magnitude >= std::numeric_limits<Sum>::max();
  if (std::isinf(exact)) return false;
  // Only in f32 and f64 does the CPU redo what a device has flushed to zero.
  const Sum least =
      size_of(product.type) < 4 ? std::numeric_limits<Sum>::min() : std::numeric_limits<Sum>::denorm_min();
  const Wide underflow = static_cast<Wide>(product.dims.k) * least;
  const Wide plain_error = std::isfinite(plain) ? std::abs(plain - exact) : 0;
  const Wide promised = entry_tolerance(product.type, product.dims.k) * magnitude;
  return std::abs(got - exact) <= std::max(promised, 2 * plain_error) + underflow;
}

template <class Element>
Entry evaluate(const Product& product, std::size_t index) {
  const auto [m, n, k, count] = product.dims;
  const std::span<const Element> a = view_as<Element>(product.a).subspan(index / n * k);
  const std::span<const Element> b = view_as<Element>(product.b).subspan(index % n * std::min<std::size_t>(k, 1));
  using Number = decltype(number_of(Element()));
  if constexpr (std::integral<Number>) {
    using Sum = std::conditional_t<sizeof(Number) == 8, std::uint64_t, std::uint32_t>;
    Sum exact = 0;
    for (std::size_t d = 0; d < k; ++d)
      exact += static_cast<Sum>(+number_of(a[d])) * static_cast<Sum>(+number_of(b[d * n]));
    const bool same = view_as<Sum>(product.c)[index] == exact;
    return {same ? 0.0L : 1.0L, 1, 1, same};
  } else {
    using Wide = std::conditional_t<sizeof(Number) == 8, long double, double>;
    Wide exact = 0;
    Wide magnitude = 0;
    Number plain = 0;
    for (std::size_t d = 0; d < k; ++d) {
      const Wide term = static_cast<Wide>(number_of(a[d])) * number_of(b[d * n]);
      exact += term;
      magnitude += std::abs(term);
      plain = static_cast<Number>(plain + term);
    }
    const Wide got = view_as<Number>(product.c)[index];
    return {std::abs(got - exact), exact, magnitude, is_acceptable(got, exact, magnitude, plain, product)};
  }
}

}  // namespace

double entry_tolerance(DType type, std::size_t k) {
  constexpr double f32_tolerance = 1e-5;
  const auto terms = static_cast<double>(k);
  if (!is_float(type)) return 0;
  if (type == DType::F64) return (terms + 1) * 0x1p-53;
  // Tensor cores truncate as they add.
  return type == DType::F32 ? f32_tolerance : std::max(f32_tolerance, terms * 0x1p-23);
}

void Accuracy::check(const Product& product, std::size_t samples) {
  const std::size_t each = product.dims.m * product.dims.n;
  const std::size_t size = each * product.dims.count;
  const std::array corners{size - 1, std::size_t{0}, product.dims.n - 1, size - product.dims.n};
  const auto evaluator = with_element(product.type, []<class Element>(Element) { return &evaluate<Element>; });
  std::vector<Entry> entries(std::min(size, samples));
  parallel_ranges(entries.size(), 64, available_threads(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      const std::size_t sampled = i < corners.size() ? corners.at(i) : scramble(i) % size;
      const std::size_t index = size <= samples ? i : sampled;
      entries[i] = evaluator(product.at(index / each), index % each);
    }
  });
  for (const Entry& entry : entries) {
    ++checked;
    if (!entry.acceptable) ++out_of_tolerance;
    if (!std::isfinite(entry.error)) continue;
    if (entry.magnitude > 0) worst_entry = std::max(worst_entry, static_cast<double>(entry.error / entry.magnitude));
    error_squares += entry.error * entry.error;
    reference_squares += entry.exact * entry.exact;
  }
}

std::size_t affordable_samples(const Dims& dims) {
  constexpr std::size_t terms = 1 << 24;
  return std::clamp<std::size_t>(terms / std::max<std::size_t>(dims.k, 1), 16, 1 << 18);
}

Accuracy require_accuracy(std::string_view kernel, const Product& product) {
  Accuracy accuracy;
  accuracy.check(product, affordable_samples(product.dims));
  if (accuracy.out_of_tolerance > 0) {
    fail("kernel {} is wrong in {} of {} entries checked", kernel, accuracy.out_of_tolerance, accuracy.checked);
  }
  return accuracy;
}

}  // namespace gpuc::matmul
