#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "base/host_memory.hpp"

namespace gpuc {

/// Fills a series of buffers on a thread of its own, a few ahead of their one reader.
class ReadAhead {
 public:
  /// Fills the buffer of that number. It is called in order.
  using Fill = std::function<void(std::size_t index, MutableBytes buffer)>;

  /// With a `depth` of 1, or if no thread can be started, the reader fills each buffer itself.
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
  std::size_t taken_ = 0;  ///< The reader still has the last of these.
  std::exception_ptr failure_;
  std::jthread thread_;  ///< Last, so that it ends first.
};

}  // namespace gpuc
