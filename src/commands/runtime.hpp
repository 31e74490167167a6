#pragma once

#include <future>
#include <mutex>
#include <optional>

#include "commands/buffer_store.hpp"
#include "gpu/context.hpp"

namespace gpuc {

/// The device, with its pipelines and memory, opened when it is first wanted. Thread-safe.
class Runtime {
 public:
  /// Only a server has named buffers, and they must outlive this.
  explicit Runtime(ContextOptions options, BufferStore* buffers = nullptr)
      : options_(std::move(options)), buffers_(buffers) {}

  const ContextOptions& options() const { return options_; }

  /// Whether jobs share it, and so find the device open.
  bool is_served() const { return buffers_ != nullptr; }
  BufferStore* buffers() const { return buffers_; }

  /// Starts to open the device in the background, so that it is ready by the time the input is.
  void warm_up() { opening(); }

  /// Waits for the device. If it would not open, every call throws.
  Context gpu() { return opening().get(); }

  /// Never waits, opens or throws.
  std::optional<Context> gpu_if_ready() {
    const std::scoped_lock lock(mutex_);
    return ready_;
  }

 private:
  std::shared_future<Context> opening() {
    const std::scoped_lock lock(mutex_);
    if (!context_.valid()) context_ = std::async(std::launch::async, [this] { return open(); });
    return context_;
  }

  Context open() {
    Context context(options_);
    const std::scoped_lock lock(mutex_);
    return ready_.emplace(std::move(context));
  }

  ContextOptions options_;
  BufferStore* buffers_;
  std::mutex mutex_;
  std::optional<Context> ready_;
  std::shared_future<Context> context_;
};

}  // namespace gpuc
