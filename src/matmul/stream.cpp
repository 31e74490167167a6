#include "matmul/stream.hpp"

#include <optional>
#include <utility>

#include "base/checked.hpp"
#include "base/parallel.hpp"
#include "base/thread_pool.hpp"
#include "gpu/window.hpp"
#include "matmul/underflow.hpp"

namespace gpuc::matmul {
namespace {

// Where a block lies in the whole product.
struct Block {
  Dims first;
  Dims size;
};

// K runs fastest, so that a block of C is finished before the next is begun.
class Blocks {
 public:
  Blocks(const Dims& whole, const Dims& most) : whole_(whole), most_(most) {}

  const Dims& whole() const { return whole_; }

  std::size_t count() const {
    std::size_t total = 1;
    for (const auto axis : axes) total *= ceil_div(whole_.*axis, most_.*axis);
    return total;
  }

  Block operator[](std::size_t index) const {
    Block block;
    for (const auto axis : axes) {
      const std::size_t along = ceil_div(whole_.*axis, most_.*axis);
      block.first.*axis = index % along * most_.*axis;
      block.size.*axis = std::min(most_.*axis, whole_.*axis - block.first.*axis);
      index /= along;
    }
    return block;
  }

 private:
  static constexpr std::array axes{&Dims::k, &Dims::n, &Dims::m, &Dims::count};
  Dims whole_;
  Dims most_;
};

// The plan's block, or a part of its rows if it has many, so that transfers overlap with multiplication.
Dims streamed_block(const Dims& planned, const Dims& whole) {
  constexpr std::size_t parts = 4;
  constexpr std::size_t least_rows = 2048;
  constexpr std::size_t least_elements = std::size_t{1} << 23;
  Dims block = planned;
  if (block.count > 1 || block.n < whole.n || block.k < whole.k) return block;
  const std::size_t rows = std::max(least_rows, ceil_div(least_elements, block.n + block.k));
  const std::size_t count = std::min(parts, block.m / rows);
  if (count > 1) block.m = round_up(ceil_div(block.m, count), 256);
  return block;
}

// One matrix of the product, double-buffered on the device: its blocks alternate between two tensors.
class StreamedMatrix {
 public:
  using Axis = std::size_t Dims::*;

  StreamedMatrix(Context gpu, const Blocks& blocks, DType type, Axis rows, Axis columns, bool shared = false)
      : gpu_(std::move(gpu)),
        whole_(blocks.whole()),
        largest_(blocks[0]),
        type_(type),
        rows_(rows),
        columns_(columns),
        shared_(shared) {}

  Window window(const Block& block) const {
    const std::size_t top = (shared_ ? 0 : block.first.count) * whole_.*rows_ + block.first.*rows_;
    const std::size_t element = size_of(type_);
    return {(top * whole_.*columns_ + block.first.*columns_) * element,
            (shared_ ? 1 : block.size.count) * block.size.*rows_, block.size.*columns_ * element,
            whole_.*columns_ * element};
  }

  // Room for a block, in the tensor that the last one is not in.
  Tensor next(const Block& block) {
    std::swap(current_, other_);
    if (!current_) current_ = gpu_.tensor(type_, {elements(largest_)});
    return current_->slice(0, elements(block));
  }

  // Sends a block, unless it is the same as the last.
  Tensor send(ByteView matrix, const Block& block) {
    const Window wanted = window(block);
    if (std::exchange(sent_, wanted) != wanted)
      upload_window(matrix, wanted, next(block), available_threads(), QueueKind::Transfer);
    return current_->slice(0, elements(block));
  }

 private:
  std::size_t elements(const Block& block) const { return window(block).bytes() / size_of(type_); }

  Context gpu_;
  Dims whole_;
  Block largest_;
  DType type_;
  Axis rows_;
  Axis columns_;
  bool shared_;
  std::optional<Tensor> current_;
  std::optional<Tensor> other_;
  std::optional<Window> sent_;
};

}  // namespace

std::size_t multiply_on_device(Runner& runner, const Product& product) {
  const Dims& whole = product.dims;
  const Blocks blocks(whole, streamed_block(runner.plan().block, whole));
  StreamedMatrix a(runner.gpu(), blocks, product.type, &Dims::m, &Dims::k, product.shared_a);
  StreamedMatrix b(runner.gpu(), blocks, product.type, &Dims::k, &Dims::n);
  StreamedMatrix c(runner.gpu(), blocks, sum_type(product.type), &Dims::m, &Dims::n);
  const auto send = [&](const Block& block) { return std::pair(a.send(product.a, block), b.send(product.b, block)); };
  const auto fetch = [&](const Tensor& sums, const Block& block) {
    download_window(sums, c.window(block), product.c, available_threads(), QueueKind::Transfer);
  };

  // While a block is multiplied, the next one's operands go up and the previous sums come down.
  std::optional<HelperTask<std::pair<Tensor, Tensor>>> uploading;
  std::optional<HelperTask<void>> downloading;
  std::optional<Tensor> sums;
  for (std::size_t index = 0; index < blocks.count(); ++index) {
    const Block block = blocks[index];
    const bool is_last = index + 1 == blocks.count();
    const auto [a_block, b_block] = uploading ? uploading->get() : send(block);
    if (!is_last) uploading.emplace([&send, next = blocks[index + 1]] { return send(next); });
    if (block.first.k == 0) sums = c.next(block);
    runner.run({a_block, b_block, *sums, block.size, product.shared_a}, block.first.k > 0);
    if (block.first.k + block.size.k < whole.k) continue;
    if (downloading) downloading->get();
    if (is_last) {
      fetch(*sums, block);
    } else {
      downloading.emplace([&fetch, finished = *sums, block] { fetch(finished, block); });
    }
  }
  return runner.may_have_flushed() ? redo_underflowed_rows(product) : 0;
}

DeviceProduct upload_operands(const Context& gpu, const Product& product) {
  const auto room_for = [&](ByteView bytes, DType type) { return gpu.tensor(type, {bytes.size() / size_of(type)}); };
  DeviceProduct resident{room_for(product.a, product.type), room_for(product.b, product.type),
                         room_for(product.c, sum_type(product.type)), product.dims, product.shared_a};
  resident.a.write(product.a);
  resident.b.write(product.b);
  return resident;
}

}  // namespace gpuc::matmul
