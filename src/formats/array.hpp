#pragma once

#include <span>

#include "base/dtype.hpp"
#include "base/host_memory.hpp"

namespace gpuc {

/// A dense array in host memory, in row-major order and the host's byte order.
class Array {
 public:
  /// The contents are undefined until written.
  Array(DType dtype, Shape shape);
  Array(DType dtype, Shape shape, HostBuffer data);

  DType dtype() const { return dtype_; }
  const Shape& shape() const { return shape_; }
  MutableBytes bytes() { return data_.bytes(); }
  ByteView bytes() const { return data_.bytes(); }

  template <class T>
  std::span<T> values() {
    require_dtype(dtype_of<T>());
    return mutable_view_as<T>(bytes());
  }

  template <class T>
  std::span<const T> values() const {
    require_dtype(dtype_of<T>());
    return view_as<T>(bytes());
  }

  /// The same elements under another shape of the same size.
  void reshape(Shape shape);

 private:
  void require_dtype(DType wanted) const;

  DType dtype_;
  Shape shape_;
  HostBuffer data_;
};

}  // namespace gpuc
