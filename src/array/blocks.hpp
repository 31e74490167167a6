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

  /// In one row of a block.
  std::size_t row_samples() const { return block_width * (planar ? 1 : bands); }
  /// Blocks.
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

/// Fills a whole block's worth of rows, as far as the raster goes. Any thread that reads the array may call it.
using BlockDecoder = std::function<void(const BlockPlace& place, MutableBytes samples)>;

/// Height x width x bands, or height x width if there is one band or `band` (from 0) picks one. Blocks are decoded
/// when they are wanted. The latest are kept, and threads share them.
Array blocked_array(DType dtype, const BlockGrid& grid, std::optional<std::size_t> band, BlockDecoder decode);

/// Objects that serve one thread at a time, such as a library's handles on a file. There are as many as were ever
/// wanted at once.
template <class Handle>
class HandlePool {
 public:
  /// Calls `use` with an idle one, or else with one from `open`. One that was in use when that threw is discarded.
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
