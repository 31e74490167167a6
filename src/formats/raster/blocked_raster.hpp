#pragma once

#include <list>
#include <mutex>
#include <string>

#include "base/checked.hpp"
#include "formats/raster/raster.hpp"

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

/// A raster whose blocks are decoded when they are wanted. The latest are kept, and threads share them.
class BlockedRaster : public Raster {
 public:
  /// If `info` has no axis of bands, it shows only `first_band`, from 0. `name` is what messages call it.
  BlockedRaster(RasterInfo info, const BlockGrid& grid, std::size_t first_band, std::string name);

  void read(std::size_t first, MutableBytes into) const final;

 protected:
  struct Place {
    std::size_t left = 0;
    std::size_t top = 0;
    std::size_t plane = 0;  ///< The band, if the grid is planar.
    bool operator==(const Place&) const = default;
  };

  /// Fills a whole block's worth of rows, as far as the raster goes. Any thread may call it.
  virtual void decode(const Place& place, MutableBytes samples) const = 0;

  const BlockGrid& grid() const { return grid_; }

 private:
  struct Block {
    Place place;
    std::mutex decoding;
    HostBuffer samples;
  };

  std::size_t block_bytes() const;
  void copy_column(std::size_t left, std::size_t begin, std::size_t end, MutableBytes into) const;
  std::shared_ptr<const Block> block_at(const Place& place) const;

  BlockGrid grid_;
  std::size_t first_band_;
  std::string name_;
  mutable std::mutex mutex_;
  mutable std::list<std::shared_ptr<Block>> latest_;
};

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
