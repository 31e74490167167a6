#pragma once

#include <cstddef>

#include "base/bytes.hpp"
#include "matmul/types.hpp"

namespace gpuc::matmul {

/// C is m x n; A is m x k, and B is k x n. A batch holds `count` of each, one after another.
struct Dims {
  std::size_t m = 0;
  std::size_t n = 0;
  std::size_t k = 0;
  std::size_t count = 1;

  double flops() const {
    return 2.0 * static_cast<double>(m) * static_cast<double>(n) * static_cast<double>(k) * static_cast<double>(count);
  }
  bool operator==(const Dims&) const = default;
};

/// C = A B over dense row-major matrices in host memory. It only views that memory.
/// Integers wrap; see require_no_overflow.
struct Product {
  DType type;  ///< An operand_type. C is of its sum_type.
  ByteView a;
  ByteView b;
  MutableBytes c;
  Dims dims;
  bool shared_a = false;  ///< One A serves the whole batch.

  /// One product of the batch.
  Product at(std::size_t index) const {
    const std::size_t a_size = dims.m * dims.k * size_of(type);
    const std::size_t b_size = dims.k * dims.n * size_of(type);
    const std::size_t c_size = dims.m * dims.n * size_of(sum_type(type));
    return {type,
            a.subspan(shared_a ? 0 : index * a_size, a_size),
            b.subspan(index * b_size, b_size),
            c.subspan(index * c_size, c_size),
            {dims.m, dims.n, dims.k}};
  }

  /// Some rows of a single product.
  Product rows(std::size_t first, std::size_t count) const {
    const std::size_t a_row = dims.k * size_of(type);
    const std::size_t c_row = dims.n * size_of(sum_type(type));
    return {type,
            a.subspan(first * a_row, count * a_row),
            b,
            c.subspan(first * c_row, count * c_row),
            {count, dims.n, dims.k}};
  }
};

}  // namespace gpuc::matmul
