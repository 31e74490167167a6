#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "base/host_memory.hpp"

namespace gpuc {

/// A producer thread that fills a series of buffers, a few ahead of one consumer.
/// It owns the buffers and the thread. Its destructor waits for the buffer that is being filled.
class ReadAhead {
 public:
  /// Fills the buffer of that number. It is called in order.
  using Fill = std::function<void(std::size_t index, MutableBytes buffer)>;

  /// There are `count` buffers in the series, and `depth` in memory at once. With a depth of 1, or if no thread can be
  /// started, next() fills each buffer itself.
  ReadAhead(std::size_t count, std::size_t buffer_bytes, std::size_t depth, Fill fill);

  /// The next buffer, which is valid until the next call. Rethrows what filling it threw.
  ByteView next();

 private:
  MutableBytes buffer(std::size_t index) { return buffers_[index % buffers_.size()].bytes(); }
  void fill_all(const std::stop_token& stop, std::size_t count);

  Fill fill_;
  std::vector<HostBuffer> buffers_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::size_t filled_ = 0;
  std::size_t taken_ = 0;  ///< The consumer is still using the last of these.
  std::exception_ptr failure_;
  std::jthread thread_;  ///< Last, so that it ends first.
};

}  // namespace gpuc
