#include "base/read_ahead.hpp"

#include <algorithm>
#include <system_error>

namespace gpuc {

ReadAhead::ReadAhead(std::size_t count, std::size_t buffer_bytes, std::size_t depth, Fill fill)
    : fill_(std::move(fill)) {
  while (buffers_.size() < std::min(count, depth)) buffers_.emplace_back(buffer_bytes);
  if (buffers_.size() < 2) return;
  try {
    thread_ = std::jthread([this, count](const std::stop_token& stop) { fill_all(stop, count); });
  } catch (const std::system_error&) {
    buffers_.resize(1);
  }
}

ByteView ReadAhead::next() {
  std::unique_lock lock(mutex_);
  const std::size_t index = taken_++;
  if (!thread_.joinable()) {
    fill_(index, buffer(index));
    return buffer(index);
  }
  changed_.notify_all();
  changed_.wait(lock, [&] { return filled_ > index || failure_; });
  if (filled_ <= index) std::rethrow_exception(failure_);
  return buffer(index);
}

void ReadAhead::fill_all(const std::stop_token& stop, std::size_t count) {
  std::unique_lock lock(mutex_);
  for (std::size_t index = 0; index < count && !failure_; ++index) {
    changed_.wait(lock, stop, [&] { return index + 1 < taken_ + buffers_.size(); });
    if (stop.stop_requested()) return;
    lock.unlock();
    std::exception_ptr failure;
    try {
      fill_(index, buffer(index));
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    failure_ = failure;
    if (!failure) ++filled_;
    changed_.notify_all();
  }
}

}  // namespace gpuc
