#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "base/bytes.hpp"
#include "base/dtype.hpp"

namespace gpuc {
namespace vk {
struct Buffer;
class Engine;
}  // namespace vk

/// Where a copy between host and device runs.
enum class QueueKind {
  Compute,  ///< In order with all other work.
  /// While kernels run, if the device was opened with a transfer queue. No unfinished work may use the tensor, and the
  /// copy has finished when the call returns.
  Transfer,
};

/// A typed, dense array in device memory. Copies share that memory, which lives as long as any copy, slice or
/// unfinished work refers to it. Transfers are ordered with all other work on the Context.
/// Any thread may call its const methods.
class Tensor {
 public:
  const Shape& shape() const { return shape_; }
  DType dtype() const { return dtype_; }
  std::size_t size() const { return element_count(shape_); }
  std::size_t size_bytes() const { return size() * size_of(dtype_); }

  /// A flat view of `count` elements. To be bound to a kernel, it must start at a multiple of the device's
  /// offset_alignment; 256 bytes suit every device.
  Tensor slice(std::size_t first, std::size_t count) const;

  /// The same memory under another type and shape, of the same size in bytes.
  Tensor as(DType dtype, Shape shape) const;

  /// All the bytes of the allocation that this is part of, and where in those it starts.
  Tensor allocation() const;
  std::size_t offset() const { return offset_; }
  bool shares_allocation_with(const Tensor& other) const { return buffer_ == other.buffer_; }

  /// Replaces the contents. Returns as soon as `bytes` may be reused.
  void write(ByteView bytes) const;

  /// Waits for earlier work, and fetches the contents.
  void read(MutableBytes into) const;

  /// The same through callbacks that work in staging memory directly, a piece at a time and in order. They get each
  /// piece's byte offset; pieces hold whole elements.
  void write_with(const std::function<void(std::size_t, MutableBytes)>& fill,
                  QueueKind queue = QueueKind::Compute) const;
  void read_with(const std::function<void(std::size_t, ByteView)>& drain, QueueKind queue = QueueKind::Compute) const;

  template <class T>
  std::vector<T> download() const {
    require_dtype(dtype_of<T>());
    std::vector<T> values(size());
    read(mutable_bytes_of(std::span(values)));
    return values;
  }

 private:
  friend class Batch;
  friend class Context;

  Tensor(std::shared_ptr<vk::Engine> engine, DType dtype, Shape shape);
  void require_dtype(DType wanted) const;
  void require_size(std::size_t bytes) const;

  std::shared_ptr<vk::Engine> engine_;
  DType dtype_;
  Shape shape_;
  std::shared_ptr<vk::Buffer> buffer_;
  std::size_t offset_ = 0;
};

/// Host memory that the device can copy to and from. Copies and slices share it, and the last returns it to the pool.
/// Do not touch its bytes while a batch that uses it is unfinished.
class Staging {
 public:
  MutableBytes bytes() const;
  Staging slice(std::size_t first, std::size_t size) const;

  /// The whole allocation that this is part of, and where in it this starts.
  Staging allocation() const;
  std::size_t offset() const { return offset_; }
  bool shares_allocation_with(const Staging& other) const { return buffer_ == other.buffer_; }

 private:
  friend class Batch;
  friend class Context;
  friend class Tensor;
  friend class Texture;

  Staging(vk::Engine& engine, std::size_t size);

  std::shared_ptr<vk::Buffer> buffer_;
  std::size_t size_;
  std::size_t offset_ = 0;
};

}  // namespace gpuc
