#pragma once

#include "gpu/tensor.hpp"

namespace gpuc {

/// A rectangle within a larger row-major array in host memory. All but `rows` are in bytes.
struct Window {
  std::size_t first = 0;
  std::size_t rows = 0;
  std::size_t width = 0;
  std::size_t stride = 0;

  std::size_t bytes() const { return rows * width; }
  bool is_dense() const { return width == stride || rows == 1; }
  bool operator==(const Window&) const = default;

  /// Throws unless it lies within `array_bytes`, and is as large as `tensor`.
  void check(std::size_t array_bytes, const Tensor& tensor) const;
};

/// These copy between a window of `array` and a tensor that holds it densely, on up to `threads` threads.
void upload_window(ByteView array, const Window& window, const Tensor& to, std::size_t threads = 1,
                   QueueKind queue = QueueKind::Compute);
void download_window(const Tensor& from, const Window& window, MutableBytes array, std::size_t threads = 1,
                     QueueKind queue = QueueKind::Compute);

}  // namespace gpuc
