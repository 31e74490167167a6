#pragma once

#include <functional>
#include <mutex>

namespace gpuc {

/// A hook that lets a command run code before Ctrl-Z stops the process and after it resumes, as a full-screen one must
/// to restore the terminal. Thread-safe.
class Suspension {
 public:
  /// Stops the process, and returns when it is resumed.
  using Sleep = std::function<void()>;
  using Wrapper = std::function<void(const Sleep&)>;

  /// Installs the hook, which must call the Sleep that it is given. An empty one removes it.
  void wrap(Wrapper wrapper) {
    const std::scoped_lock lock(mutex_);
    wrapper_ = std::move(wrapper);
  }

  /// Calls `sleep`, through the hook if there is one.
  void suspend(const Sleep& sleep) {
    const std::scoped_lock lock(mutex_);
    wrapper_ ? wrapper_(sleep) : sleep();
  }

 private:
  std::mutex mutex_;
  Wrapper wrapper_;
};

}  // namespace gpuc
