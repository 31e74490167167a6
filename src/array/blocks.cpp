#include "array/blocks.hpp"

#include <algorithm>
#include <atomic>
#include <list>

#include "base/fail.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"

namespace gpuc {

namespace {

// Of all the caches together.
std::atomic<std::size_t> cached_bytes = 0;
constexpr std::size_t ample_cached_bytes = 256 * mebibyte;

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
  void copy_column(std::size_t left, std::size_t begin, std::size_t end, MutableBytes into) const;
  std::shared_ptr<const Block> block_at(const BlockPlace& place) const;

  DType dtype_;
  BlockGrid grid_;
  std::size_t first_band_;
  std::size_t bands_;  // Those that the array shows.
  BlockDecoder decode_;
  mutable std::atomic<std::size_t> readers_ = 0;
  mutable std::atomic<std::size_t> most_in_use_ = 1;  // The blocks that its readers have wanted at one time.
  mutable std::mutex mutex_;
  mutable std::list<std::shared_ptr<Block>> latest_;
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
    const bool one_row = begin / row_elements == (stop - 1) / row_elements;
    const std::size_t left = one_row ? begin % row_elements / bands_ / grid_.block_width : 0;
    const std::size_t count =
        (one_row ? (stop - 1) % row_elements / bands_ / grid_.block_width + 1 : grid_.across()) - left;
    most_in_use_ = std::max(most_in_use_.load(), count * readers);
    for (std::size_t i = 0; i < count; ++i)
      copy_column((left + (i + skew) % count) * grid_.block_width, begin, stop, into.subspan((begin - first) * size));
  }
}

std::size_t BlockCache::block_bytes() const {
  return checked_product(grid_.row_samples(), grid_.block_height, size_of(dtype_));
}

// Of the elements from `begin` to `end`, all in one row of blocks, those in the blocks that start at column `left`.
void BlockCache::copy_column(std::size_t left, std::size_t begin, std::size_t end, MutableBytes into) const {
  const std::size_t size = size_of(dtype_);
  const std::size_t row_elements = grid_.width * bands_;
  const std::size_t stored = grid_.planar ? 1 : grid_.bands;
  const bool is_dense = stored == bands_;
  const std::size_t step = is_dense ? 1 : bands_;
  for (std::size_t band = 0; band < step; ++band) {
    const std::shared_ptr<const Block> block =
        block_at({left, round_down(begin / row_elements, grid_.block_height), grid_.planar ? first_band_ + band : 0});
    for (std::size_t y = begin / row_elements; y * row_elements < end; ++y) {
      const std::size_t start = y * row_elements + left * bands_ + band;
      const std::size_t stop = std::min({end, start + grid_.block_width * bands_, (y + 1) * row_elements});
      const ByteView row = block->samples.bytes().subspan(
          (y % grid_.block_height * grid_.row_samples() + (grid_.planar ? 0 : first_band_)) * size);
      std::size_t i = ceil_div(std::max(begin, start) - start, step);
      if (is_dense && start + i < stop)
        std::memcpy(&into[(start + i - begin) * size], &row[i * size], (stop - start - i) * size);
      for (; !is_dense && start + i * step < stop; ++i)
        std::memcpy(&into[(start + i * step - begin) * size], &row[i * stored * size], size);
    }
  }
}

std::shared_ptr<const BlockCache::Block> BlockCache::block_at(const BlockPlace& place) const {
  const std::size_t planes = grid_.planar ? bands_ : 1;
  std::size_t most = std::max(2 * grid_.across() * planes, std::min<std::size_t>(32 * mebibyte / block_bytes(), 256));
  // With many files open, each keeps little more than it is being read for.
  if (cached_bytes > ample_cached_bytes) most = std::min(most, 2 * most_in_use_ * planes);
  std::unique_lock lock(mutex_);
  const auto known = std::ranges::find(latest_, place, &Block::place);
  if (known == latest_.end()) {
    latest_.push_front(std::make_shared<Block>());
    latest_.front()->place = place;
  } else {
    latest_.splice(latest_.begin(), latest_, known);
  }
  const std::shared_ptr<Block> block = latest_.front();
  while (latest_.size() > most) latest_.pop_back();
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
