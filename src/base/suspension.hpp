#pragma once

#include <functional>
#include <mutex>

namespace gpuc {

/// Lets a command act on both sides of a Ctrl-Z. Thread-safe.
class Suspension {
 public:
  /// Stops the process, and returns once it goes on.
  using Sleep = std::function<void()>;
  using Wrapper = std::function<void(const Sleep&)>;

  /// From now on `wrapper` is to call the Sleep. An empty one ends that.
  void wrap(Wrapper wrapper) {
    const std::scoped_lock lock(mutex_);
    wrapper_ = std::move(wrapper);
  }

  void suspend(const Sleep& sleep) {
    const std::scoped_lock lock(mutex_);
    wrapper_ ? wrapper_(sleep) : sleep();
  }

 private:
  std::mutex mutex_;
  Wrapper wrapper_;
};

}  // namespace gpuc
