// Freivalds' test: if C is truly A B, then C r = A (B r) modulo a prime for any vector r. If it is not, a random r
// shows that all but once in 2^61 times, and the test takes only one pass over each matrix.
#include "matmul/overflow.hpp"

#include <vector>

#include "array/element.hpp"
#include "base/checked.hpp"
#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "matmul/random.hpp"

namespace gpuc::matmul {
namespace {

using Residues = std::vector<std::uint64_t>;
constexpr std::uint64_t prime = (std::uint64_t{1} << 61) - 1;

// Congruent to `value`, and below 2^68.
__int128_t fold(__int128_t value) { return (value & prime) + (value >> 61); }

template <class Integer>
std::uint64_t dot(std::span<const Integer> row, const Residues& vector) {
  __int128_t sum = 0;
  for (std::size_t i = 0; i < row.size(); ++i) sum += fold(row[i] * __int128_t{vector[i]});
  return static_cast<std::uint64_t>((sum % prime + prime) % prime);
}

Residues times(ByteView matrix, DType type, std::size_t rows, const Residues& vector) {
  Residues result(rows);
  const std::size_t width = vector.size();
  const std::size_t threads = rows * width < mebibyte ? 1 : available_threads();
  with_element(type, [&]<class Element>(Element) {
    if constexpr (std::integral<Element>) {
      parallel_ranges(rows, ceil_div(mebibyte, width), threads, [&](std::size_t begin, std::size_t end) {
        for (std::size_t row = begin; row < end; ++row) {
          result[row] = dot(view_as<Element>(matrix).subspan(row * width, width), vector);
        }
      });
    }
  });
  return result;
}

}  // namespace

void require_no_overflow(const Product& product) {
  constexpr std::size_t i8_safe_depth = 1 << 17;
  const auto [m, n, k, count] = product.dims;
  if (is_float(product.type) || product.dims.flops() == 0 || (product.type == DType::I8 && k < i8_safe_depth)) return;
  const DType total = sum_type(product.type);
  Residues probe(n);
  for (std::size_t i = 0; i < n; ++i) probe[i] = scramble(i) % prime;
  for (std::size_t index = 0; index < count; ++index) {
    const Product one = product.at(index);
    if (times(one.c, total, m, probe) == times(one.a, one.type, m, times(one.b, one.type, k, probe))) continue;
    fail("the product overflows {}; use --dtype {}", name_of(total), size_of(total) == 4 ? "i64" : "f64");
  }
}

}  // namespace gpuc::matmul
