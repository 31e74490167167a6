#pragma once

#include <map>
#include <mutex>

namespace gpuc {

/// A reorder buffer: threads push values numbered from 0 in any order, and the values are consumed in order.
/// It holds each value until its turn. Thread-safe, and no thread waits for another's work.
template <class Value>
class InOrder {
 public:
  /// Adds a value, and calls `take` with each one whose turn has come. If another thread is already doing that, this
  /// returns at once and leaves the value to it, so `take` runs on one thread at a time. If `take` throws, no later
  /// value is consumed.
  template <class Take>
  void push(std::size_t number, Value value, const Take& take) {
    std::unique_lock lock(mutex_);
    waiting_.emplace(number, std::move(value));
    if (is_draining_) return;
    is_draining_ = true;
    while (auto next = waiting_.extract(next_)) {
      lock.unlock();
      take(std::move(next.mapped()));
      lock.lock();
      ++next_;
    }
    is_draining_ = false;
  }

 private:
  std::mutex mutex_;
  std::map<std::size_t, Value> waiting_;
  std::size_t next_ = 0;
  bool is_draining_ = false;
};

}  // namespace gpuc
