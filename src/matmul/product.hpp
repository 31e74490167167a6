#pragma once

#include <cstddef>
#include <span>

namespace gpuc::matmul {

/// C is m x n; A is m x k, and B is k x n.
struct Dims {
  std::size_t m = 0;
  std::size_t n = 0;
  std::size_t k = 0;

  double flops() const { return 2.0 * static_cast<double>(m) * static_cast<double>(n) * static_cast<double>(k); }
  bool operator==(const Dims&) const = default;
};

/// C = A B over dense row-major matrices in host memory.
struct Product {
  std::span<const float> a;
  std::span<const float> b;
  std::span<float> c;
  Dims dims;
};

}  // namespace gpuc::matmul
