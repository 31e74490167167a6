#pragma once

#include <mutex>
#include <optional>

#include "array/array.hpp"
#include "base/checked.hpp"

namespace gpuc {

/// How a file is cut into tiles or strips.
struct BlockGrid {
  std::size_t width = 0;
  std::size_t height = 0;
  std::size_t bands = 1;
  bool planar = false;  ///< Each band has blocks of its own. Otherwise a block holds them all, interleaved.
  std::size_t block_width = 0;
  std::size_t block_height = 0;

  /// The samples in one row of a block.
  std::size_t row_samples() const { return block_width * (planar ? 1 : bands); }
  /// The number of blocks in each direction.
  std::size_t across() const { return ceil_div(width, block_width); }
  std::size_t down() const { return ceil_div(height, block_height); }
};

/// The top left cell of a block.
struct BlockPlace {
  std::size_t left = 0;
  std::size_t top = 0;
  std::size_t plane = 0;  ///< The band, if the grid is planar.
  bool operator==(const BlockPlace&) const = default;
};

/// Decodes one block into `samples`, which has room for a full one. What lies past the raster's edge may be left
/// unwritten. Several threads may call it at once.
using BlockDecoder = std::function<void(const BlockPlace& place, MutableBytes samples)>;

/// A deferred array whose blocks are decoded on demand, and kept in a cache that its readers share.
/// Its shape is height x width x bands, or height x width if there is one band or `band` (from 0) picks one.
Array blocked_array(DType dtype, const BlockGrid& grid, std::optional<std::size_t> band, BlockDecoder decode);

/// A pool of objects that each serve one thread at a time, such as a library's handles on a file.
/// It owns them, and grows to the most that were in use at once. Thread-safe.
template <class Handle>
class HandlePool {
 public:
  /// Calls `use` with an idle handle, or with a new one from `open`. If `use` throws, the handle is destroyed.
  template <class Open, class Use>
  void with_one(const Open& open, const Use& use) {
    std::unique_lock lock(mutex_);
    std::unique_ptr<Handle> handle = idle_.empty() ? nullptr : std::move(idle_.back());
    if (handle) idle_.pop_back();
    lock.unlock();
    if (!handle) handle = open();
    use(*handle);
    lock.lock();
    idle_.push_back(std::move(handle));
  }

 private:
  std::mutex mutex_;
  std::vector<std::unique_ptr<Handle>> idle_;
};

}  // namespace gpuc
