#pragma once

#include "array/array.hpp"
#include "matmul/product.hpp"

namespace gpuc::matmul {

/// Breaks `a @ b` into as few batches as it can, by NumPy's rules for vectors and broadcasting.
class Broadcast {
 public:
  /// Throws, showing both shapes, if they do not fit.
  Broadcast(const Shape& a, const Shape& b);

  const Shape& result() const { return result_; }
  const Dims& dims() const { return dims_; }
  std::size_t parts() const { return element_count(outer_); }

  /// Batch number `index` within the whole arrays.
  Product part(std::size_t index, const Array& a, const Array& b, Array& c) const;

 private:
  void absorb_axes();

  Shape a_outer_;
  Shape b_outer_;
  Shape outer_;
  Shape result_;
  Dims dims_;
  bool shared_a_ = false;
};

}  // namespace gpuc::matmul
