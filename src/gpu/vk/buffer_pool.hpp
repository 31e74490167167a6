#pragma once

#include <atomic>
#include <list>
#include <memory>
#include <mutex>

#include "gpu/vk/buffer.hpp"

namespace gpuc::vk {

/// Lends buffers and takes them back, since drivers allocate slowly. Thread-safe; must be owned by a shared_ptr.
class BufferPool : public std::enable_shared_from_this<BufferPool> {
 public:
  /// Counts other device memory, such as an image's, against the cap for as long as it lives.
  class Reservation {
   public:
    /// Throws OutOfMemory.
    Reservation(BufferPool& pool, std::size_t bytes);
    Reservation(const Reservation&) = delete;
    Reservation& operator=(const Reservation&) = delete;
    ~Reservation() { pool_->device_bytes_ -= bytes_; }

   private:
    std::shared_ptr<BufferPool> pool_;
    std::size_t bytes_;
  };

  /// Lent and idle device buffers together never exceed `device_cap` bytes.
  BufferPool(std::shared_ptr<const Device> device, std::size_t device_cap);

  /// A buffer of at least `size` bytes, in whole words. It comes back when its last owner lets go. Throws OutOfMemory.
  std::shared_ptr<Buffer> acquire(Memory memory, std::size_t size);

  void free_idle();
  std::size_t device_bytes() const { return device_bytes_; }

 private:
  std::unique_ptr<Buffer> take(Memory memory, std::size_t capacity);
  void release_to_pool(std::unique_ptr<Buffer> buffer);

  // These need the lock.
  void charge_for(std::size_t device_bytes);
  void free_oldest();

  std::shared_ptr<const Device> device_;
  std::size_t device_cap_;
  std::mutex mutex_;
  std::list<std::unique_ptr<Buffer>> idle_;  ///< Most recently used first.
  std::size_t idle_bytes_ = 0;
  std::size_t idle_host_bytes_ = 0;
  std::atomic<std::size_t> device_bytes_ = 0;
};

}  // namespace gpuc::vk
