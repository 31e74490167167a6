#pragma once

#include "base/dtype.hpp"
#include "matmul/product.hpp"

namespace gpuc::matmul {

/// Breaks `a @ b` into plain matrix products by NumPy's rules for vectors and batches.
class Broadcast {
 public:
  /// Throws, showing both shapes, if they do not fit.
  Broadcast(const Shape& a, const Shape& b);

  const Shape& result() const { return result_; }
  const Dims& dims() const { return dims_; }
  std::size_t count() const { return element_count(batch_); }

  /// Product number `index` within the whole arrays.
  Product part(std::size_t index, std::span<const float> a, std::span<const float> b, std::span<float> c) const;

 private:
  Shape a_batch_;
  Shape b_batch_;
  Shape batch_;
  Shape result_;
  Dims dims_;
};

}  // namespace gpuc::matmul
