#include "gpu/vk/buffer_pool.hpp"

#include <algorithm>
#include <bit>

#include "base/checked.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"

namespace gpuc::vk {
namespace {

constexpr std::size_t max_idle_buffers = 256;
constexpr std::size_t max_idle_host_bytes = 1536 * mebibyte;

// Eight sizes to each doubling: near sizes share buffers, and at most an eighth is wasted.
std::size_t size_class(std::size_t size) {
  constexpr std::size_t smallest = 256;
  return round_up(std::max(size, smallest), std::max(smallest, std::bit_floor(size) / 8));
}

}  // namespace

BufferPool::Reservation::Reservation(BufferPool& pool, std::size_t bytes)
    : pool_(pool.shared_from_this()), bytes_(bytes) {
  const std::scoped_lock lock(pool.mutex_);
  pool.charge_for(bytes);
}

BufferPool::BufferPool(std::shared_ptr<const Device> device, std::size_t device_cap)
    : device_(std::move(device)), device_cap_(device_cap) {}

std::shared_ptr<Buffer> BufferPool::acquire(Memory memory, std::size_t size) {
  const std::size_t largest = round_down(std::min(device_->physical().max_allocation, device_->info().memory), 256);
  if (size > largest) {
    fail("cannot allocate {}: this device's largest buffer is {}", format_size(size), format_size(largest));
  }
  return {take(memory, std::min(size_class(size), largest)).release(),
          [pool = shared_from_this()](Buffer* buffer) { pool->release_to_pool(std::unique_ptr<Buffer>(buffer)); }};
}

void BufferPool::free_idle() {
  const std::scoped_lock lock(mutex_);
  while (!idle_.empty()) free_oldest();
}

std::unique_ptr<Buffer> BufferPool::take(Memory memory, std::size_t capacity) {
  std::unique_lock lock(mutex_);
  // Host memory is the scarcer, so a larger buffer that is idle serves before a new one is made.
  const std::size_t largest = memory == Memory::Host ? 2 * capacity : capacity;
  auto idle = idle_.end();
  for (auto candidate = idle_.begin(); candidate != idle_.end(); ++candidate) {
    const Buffer& buffer = **candidate;
    if (buffer.memory != memory || buffer.capacity < capacity || buffer.capacity > largest) continue;
    if (idle == idle_.end() || buffer.capacity < (*idle)->capacity) idle = candidate;
    if (buffer.capacity == capacity) break;
  }
  if (idle != idle_.end()) {
    std::unique_ptr<Buffer> buffer = std::move(*idle);
    idle_.erase(idle);
    idle_bytes_ -= buffer->capacity;
    if (memory == Memory::Host) idle_host_bytes_ -= buffer->capacity;
    return buffer;
  }
  const std::size_t charge = memory == Memory::Device ? capacity : 0;
  charge_for(charge);
  // A large buffer takes the driver many milliseconds, in which others may want one that is idle.
  lock.unlock();
  try {
    return std::make_unique<Buffer>(device_, memory, capacity);
  } catch (...) {
    lock.lock();
    device_bytes_ -= charge;
    throw;
  }
}

void BufferPool::release_to_pool(std::unique_ptr<Buffer> buffer) {
  const std::scoped_lock lock(mutex_);
  idle_bytes_ += buffer->capacity;
  if (buffer->memory == Memory::Host) idle_host_bytes_ += buffer->capacity;
  idle_.push_front(std::move(buffer));
  while (idle_.size() > max_idle_buffers || idle_bytes_ > device_->info().memory / 4 ||
         idle_host_bytes_ > max_idle_host_bytes)
    free_oldest();
}

void BufferPool::charge_for(std::size_t device_bytes) {
  while (device_bytes_ + device_bytes > device_cap_ && !idle_.empty()) free_oldest();
  if (device_bytes_ + device_bytes > device_cap_) {
    throw OutOfMemory(fmt::format("cannot allocate {} of device memory: {} is in use, and the limit is {}",
                                  format_size(device_bytes), format_size(device_bytes_), format_size(device_cap_)));
  }
  device_bytes_ += device_bytes;
}

void BufferPool::free_oldest() {
  const Buffer& oldest = *idle_.back();
  idle_bytes_ -= oldest.capacity;
  if (oldest.memory == Memory::Device) device_bytes_ -= oldest.capacity;
  if (oldest.memory == Memory::Host) idle_host_bytes_ -= oldest.capacity;
  idle_.pop_back();
}

}  // namespace gpuc::vk
