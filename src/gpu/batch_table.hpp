#pragma once

#include <span>
#include <utility>
#include <vector>

#include "gpu/context.hpp"

namespace gpuc {

/// Lets one dispatch work on many items of different sizes. Each item has a row of words in this table, and each
/// workgroup finds its item's row; see shaders/common/batch.glsl. Fill it, upload it, and then dispatch.
/// It is built in host memory, by one thread at a time.
class BatchTable {
 public:
  /// These append to the table, and return the index of the first word that they added.
  std::uint32_t add_words(std::span<const std::uint32_t> words);
  std::uint32_t add_floats(std::span<const float> values);
  template <class Row>
    requires std::is_trivially_copyable_v<Row> && (sizeof(Row) % sizeof(std::uint32_t) == 0)
  std::uint32_t add_row(const Row& row) {
    return add_bytes(bytes_of_value(row));
  }

  struct Item {
    std::uint32_t row;
    std::size_t groups;
  };

  /// A launch with each item's workgroups in turn. It adds a directory to the table, so call it before upload().
  Launch launch_for(std::span<const Item> items);

  /// Adds the copy to the batch.
  Tensor upload(const Context& gpu, Batch& batch) const;

 private:
  std::uint32_t add_bytes(ByteView bytes);

  Bytes bytes_;
};

/// Lays out a buffer that holds something for each picture, one after another.
class BufferLayout {
 public:
  explicit BufferLayout(std::size_t element_size) : element_size_(element_size) {}

  /// Reserves `count` more elements, and returns the index of the first.
  std::uint32_t add(std::size_t count) { return narrow<std::uint32_t>(std::exchange(count_, count_ + count)); }
  std::size_t bytes() const { return count_ * element_size_; }

 private:
  std::size_t element_size_;
  std::size_t count_ = 0;
};

/// Where a part starts within `whole`, in elements of that size, as a row gives it to a kernel.
inline std::uint32_t offset_within(const Tensor& whole, const Tensor& part, std::size_t element_size) {
  return narrow<std::uint32_t>((part.offset() - whole.offset()) / element_size);
}

}  // namespace gpuc
