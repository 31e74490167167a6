#pragma once

#include <map>
#include <mutex>

namespace gpuc {

/// A reorder buffer. Threads hand in values numbered from 0 in any order, and never wait for one another's work.
template <class Value>
class InOrder {
 public:
  /// Calls `take` with each value whose turn has come, unless another thread is doing so, which then takes this one
  /// too. So `take` runs on one thread at a time. If it throws, no more are taken.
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
