#include "gpu/tensor.hpp"

#include <algorithm>
#include <deque>

#include "base/checked.hpp"
#include "base/fail.hpp"
#include "gpu/batch.hpp"
#include "gpu/vk/engine.hpp"

namespace gpuc {
namespace {

// Staging memory is slow to allocate, so a transfer cycles through a few small pieces of it.
// The host works on one piece while the bus carries the others.
struct Pieces {
  std::size_t size;
  std::size_t in_flight;
};

// Many threads use the transfer queue at once, and keep the bus busy between them.
Pieces pieces_for(QueueKind queue) {
  return queue == QueueKind::Transfer ? Pieces{2 * mebibyte, 2} : Pieces{4 * mebibyte, 3};
}

}  // namespace

Tensor::Tensor(std::shared_ptr<vk::Engine> engine, DType dtype, Shape shape)
    : engine_(std::move(engine)),
      dtype_(dtype),
      shape_(std::move(shape)),
      buffer_(engine_->allocate(vk::Memory::Device, checked_product(size(), size_of(dtype)))) {}

Tensor Tensor::slice(std::size_t first, std::size_t count) const {
  if (first > size() || count > size() - first) {
    fail("a slice of {} elements from {} does not fit in a tensor of {}", count, first, size());
  }
  Tensor view = *this;
  view.shape_ = {count};
  view.offset_ += first * size_of(dtype_);
  return view;
}

Tensor Tensor::as(DType dtype, Shape shape) const {
  Tensor view = *this;
  view.dtype_ = dtype;
  view.shape_ = std::move(shape);
  require_size(view.size_bytes());
  return view;
}

Tensor Tensor::allocation() const {
  Tensor whole = *this;
  whole.dtype_ = DType::U8;
  whole.shape_ = {buffer_->capacity};
  whole.offset_ = 0;
  return whole;
}

void Tensor::write(ByteView bytes) const {
  require_size(bytes.size());
  write_with([&](std::size_t offset, MutableBytes piece) { std::memcpy(piece.data(), &bytes[offset], piece.size()); });
}

void Tensor::read(MutableBytes into) const {
  require_size(into.size());
  read_with([&](std::size_t offset, ByteView piece) { std::memcpy(&into[offset], piece.data(), piece.size()); });
}

void Tensor::write_with(const std::function<void(std::size_t, MutableBytes)>& fill, QueueKind queue) const {
  const ProfiledStage stage(engine_->profiler(), "upload");
  const std::size_t element = size_of(dtype_);
  const auto [piece_size, pieces_in_flight] = pieces_for(queue);
  std::deque<Event> in_flight;
  for (std::size_t offset = 0; offset < size_bytes(); offset += piece_size) {
    if (in_flight.size() == pieces_in_flight) {
      in_flight.front().wait();
      in_flight.pop_front();
    }
    const Staging piece(*engine_, std::min(piece_size, size_bytes() - offset));
    fill(offset, piece.bytes());
    in_flight.push_back(Batch(engine_, queue).upload(piece, slice(offset / element, piece.size_ / element)).submit());
  }
  if (queue == QueueKind::Transfer && engine_->has_transfer_queue() && !in_flight.empty()) in_flight.back().wait();
}

void Tensor::read_with(const std::function<void(std::size_t, ByteView)>& drain, QueueKind queue) const {
  std::optional<ProfiledStage> stage;
  const std::size_t element = size_of(dtype_);
  const auto [piece_size, pieces_in_flight] = pieces_for(queue);
  std::deque<std::pair<Staging, Event>> in_flight;
  for (std::size_t requested = 0, drained = 0; drained < size_bytes(); drained += piece_size) {
    for (; requested < size_bytes() && in_flight.size() < pieces_in_flight; requested += piece_size) {
      const Staging piece(*engine_, std::min(piece_size, size_bytes() - requested));
      in_flight.emplace_back(
          piece, Batch(engine_, queue).download(slice(requested / element, piece.size_ / element), piece).submit());
    }
    in_flight.front().second.wait();
    // The first wait is mostly for the kernels that came before.
    if (!stage) stage.emplace(engine_->profiler(), "download");
    drain(drained, in_flight.front().first.bytes());
    in_flight.pop_front();
  }
}

void Tensor::require_dtype(DType wanted) const {
  if (wanted != dtype_) fail("a tensor of {} cannot be read as {}", name_of(dtype_), name_of(wanted));
}

void Tensor::require_size(std::size_t bytes) const {
  if (bytes != size_bytes()) fail("the tensor holds {} bytes, not {}", size_bytes(), bytes);
}

Staging::Staging(vk::Engine& engine, std::size_t size)
    : buffer_(engine.allocate(vk::Memory::Host, size)), size_(size) {}

MutableBytes Staging::bytes() const { return {buffer_->mapped + offset_, size_}; }

Staging Staging::allocation() const {
  Staging whole = *this;
  whole.offset_ = 0;
  whole.size_ = buffer_->capacity;
  return whole;
}

Staging Staging::slice(std::size_t first, std::size_t size) const {
  if (first > size_ || size > size_ - first) fail("a slice of {} bytes from {} does not fit in {}", size, first, size_);
  Staging view = *this;
  view.offset_ += first;
  view.size_ = size;
  return view;
}

}  // namespace gpuc
