#include "array/blocks.hpp"

#include <algorithm>
#include <atomic>
#include <list>

#include "array/box.hpp"
#include "base/fail.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"

namespace gpuc {

namespace {

// The decoded blocks of all the caches together. Past `ample_cached_bytes`, each cache keeps fewer.
std::atomic<std::size_t> cached_bytes = 0;
constexpr std::size_t ample_cached_bytes = 256 * mebibyte;

// A least-recently-used cache of one raster's decoded blocks. Thread-safe.
class BlockCache {
 public:
  BlockCache(DType dtype, const BlockGrid& grid, std::optional<std::size_t> band, BlockDecoder decode);

  void read(std::size_t first, MutableBytes into) const;

 private:
  struct Block {
    ~Block() { cached_bytes -= samples.bytes().size(); }

    BlockPlace place;
    std::mutex decoding;
    HostBuffer samples;
  };

  std::size_t block_bytes() const;
  Range block_columns(std::size_t begin, std::size_t end) const;
  void copy_column(std::size_t left, std::size_t begin, std::size_t end, MutableBytes into) const;
  std::size_t capacity() const;
  std::shared_ptr<const Block> block_at(const BlockPlace& place) const;

  DType dtype_;
  BlockGrid grid_;
  std::size_t first_band_;
  std::size_t bands_;  // Those that the array shows.
  BlockDecoder decode_;
  mutable std::atomic<std::size_t> readers_ = 0;
  mutable std::atomic<std::size_t> most_in_use_ = 1;  // The blocks that its readers have wanted at one time.
  mutable std::mutex mutex_;
  mutable std::list<std::shared_ptr<Block>> recent_;  // The most recently used first.
};

BlockCache::BlockCache(DType dtype, const BlockGrid& grid, std::optional<std::size_t> band, BlockDecoder decode)
    : dtype_(dtype),
      grid_(grid),
      first_band_(band.value_or(0)),
      bands_(band ? 1 : grid.bands),
      decode_(std::move(decode)) {
  if (block_bytes() > max_tiff_block_bytes) {
    fail("one of its tiles or strips takes {}, and the limit is {}", format_size(block_bytes()),
         format_size(max_tiff_block_bytes));
  }
}

void BlockCache::read(std::size_t first, MutableBytes into) const {
  const std::size_t readers = ++readers_;
  const auto leave = [](std::atomic<std::size_t>* count) { --*count; };
  const std::unique_ptr<std::atomic<std::size_t>, decltype(leave)> presence(&readers_, leave);
  const std::size_t size = size_of(dtype_);
  const std::size_t end = first + into.size() / size;
  const std::size_t row_elements = grid_.width * bands_;
  // Threads that want the same row of tiles start at different ones, and so share the decoding.
  const std::size_t skew = (first * 0x9e3779b97f4a7c15) >> 40;
  const std::size_t block_elements = row_elements * grid_.block_height;
  for (std::size_t top = round_down(first, block_elements); top < end; top += block_elements) {
    const std::size_t begin = std::max(first, top);
    const std::size_t stop = std::min(end, top + block_elements);
    const Range columns = block_columns(begin, stop);
    most_in_use_ = std::max(most_in_use_.load(), columns.count * readers);
    for (std::size_t i = 0; i < columns.count; ++i) {
      const std::size_t column = columns.first + (i + skew) % columns.count;
      copy_column(column * grid_.block_width, begin, stop, into.subspan((begin - first) * size));
    }
  }
}

// The columns of blocks that the elements from `begin` to `end` may lie in.
Range BlockCache::block_columns(std::size_t begin, std::size_t end) const {
  const std::size_t row_elements = grid_.width * bands_;
  const std::size_t last = end - 1;
  if (begin / row_elements != last / row_elements) return {0, grid_.across()};
  const auto column_of = [&](std::size_t element) { return element % row_elements / bands_ / grid_.block_width; };
  return {column_of(begin), column_of(last) + 1 - column_of(begin)};
}

std::size_t BlockCache::block_bytes() const {
  return checked_product(grid_.row_samples(), grid_.block_height, size_of(dtype_));
}

// Copies those of the elements from `begin` to `end` that lie in the blocks whose left edge is at `left`.
// The elements must all be in one row of blocks. `into` starts at element `begin`.
void BlockCache::copy_column(std::size_t left, std::size_t begin, std::size_t end, MutableBytes into) const {
  const std::size_t size = size_of(dtype_);
  const std::size_t row_elements = grid_.width * bands_;
  const std::size_t bands_in_block = grid_.planar ? 1 : grid_.bands;
  const std::size_t band_in_block = grid_.planar ? 0 : first_band_;
  const std::size_t first_row = begin / row_elements;
  const std::size_t top = round_down(first_row, grid_.block_height);
  // If a block has just the bands that are shown, its rows are copied whole. Otherwise each band is copied apart.
  const bool is_dense = bands_in_block == bands_;
  const std::size_t step = is_dense ? 1 : bands_;
  for (std::size_t band = 0; band < step; ++band) {
    const std::shared_ptr<const Block> block = block_at({left, top, grid_.planar ? first_band_ + band : 0});
    for (std::size_t y = first_row; y * row_elements < end; ++y) {
      const std::size_t start = y * row_elements + left * bands_ + band;
      const std::size_t stop = std::min({end, start + grid_.block_width * bands_, (y + 1) * row_elements});
      const std::size_t first_sample = y % grid_.block_height * grid_.row_samples() + band_in_block;
      const ByteView row = block->samples.bytes().subspan(first_sample * size);
      const std::size_t skipped = ceil_div(std::max(begin, start) - start, step);
      if (!is_dense) {
        for (std::size_t i = skipped; start + i * step < stop; ++i)
          std::memcpy(&into[(start + i * step - begin) * size], &row[i * bands_in_block * size], size);
      } else if (start + skipped < stop) {
        std::memcpy(&into[(start + skipped - begin) * size], &row[skipped * size], (stop - start - skipped) * size);
      }
    }
  }
}

// How many blocks to keep: two rows of them, or more if they are small.
std::size_t BlockCache::capacity() const {
  const std::size_t planes = grid_.planar ? bands_ : 1;
  const std::size_t two_rows = 2 * grid_.across() * planes;
  const std::size_t cheap_to_keep = std::min<std::size_t>(32 * mebibyte / block_bytes(), 256);
  const std::size_t usual = std::max(two_rows, cheap_to_keep);
  // With many files open, each keeps little more than its readers are using.
  return cached_bytes > ample_cached_bytes ? std::min(usual, 2 * most_in_use_ * planes) : usual;
}

// Decodes it unless it is cached. Only threads that want the same block wait for that.
std::shared_ptr<const BlockCache::Block> BlockCache::block_at(const BlockPlace& place) const {
  const std::size_t most = capacity();
  std::unique_lock lock(mutex_);
  const auto known = std::ranges::find(recent_, place, &Block::place);
  if (known == recent_.end()) {
    recent_.push_front(std::make_shared<Block>());
    recent_.front()->place = place;
  } else {
    recent_.splice(recent_.begin(), recent_, known);
  }
  const std::shared_ptr<Block> block = recent_.front();
  while (recent_.size() > most) recent_.pop_back();
  lock.unlock();
  const std::scoped_lock decoding(block->decoding);
  if (block->samples.bytes().empty()) {
    HostBuffer samples(block_bytes());
    decode_(place, samples.bytes());
    cached_bytes += samples.bytes().size();
    block->samples = std::move(samples);
  }
  return block;
}

}  // namespace

Array blocked_array(DType dtype, const BlockGrid& grid, std::optional<std::size_t> band, BlockDecoder decode) {
  Shape shape{grid.height, grid.width};
  if (!band && grid.bands > 1) shape.push_back(grid.bands);
  const auto cache = std::make_shared<const BlockCache>(dtype, grid, band, std::move(decode));
  return Array::deferred(dtype, std::move(shape),
                         [cache](std::size_t first, MutableBytes into) { cache->read(first, into); });
}

}  // namespace gpuc
