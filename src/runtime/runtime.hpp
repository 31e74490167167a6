#pragma once

#include <future>
#include <mutex>
#include <optional>

#include "gpu/context.hpp"
#include "runtime/buffer_store.hpp"

namespace gpuc {

/// The device, with its pipelines and memory, opened when it is first wanted. Thread-safe.
class Runtime {
 public:
  /// Only a server has named buffers, and they must outlive this.
  explicit Runtime(ContextOptions options, NamedBuffers* buffers = nullptr)
      : options_(std::move(options)), buffers_(buffers), compiler_(make_shader_compiler(options_)) {}

  const ContextOptions& options() const { return options_; }

  /// Whether jobs share it, and so find the device open.
  bool is_served() const { return buffers_ != nullptr; }
  NamedBuffers* buffers() const { return buffers_; }

  /// Starts to open the device in the background, so that it is ready by the time the input is.
  void warm_up() { opening(); }

  /// A transfer queue makes the device slower to open, so only a job that moves much data asks for one.
  /// This does nothing once the device has begun to open.
  void want_transfer_queue() {
    const std::scoped_lock lock(mutex_);
    if (!context_.valid()) options_.transfer_queue = true;
  }

  /// Whether gpu() would wait. It starts the opening.
  bool is_opening() { return opening().wait_for(std::chrono::seconds(0)) != std::future_status::ready; }

  /// The device's. It can be used before that has opened.
  ShaderCompiler& compiler() const { return *compiler_; }

  /// Waits for the device. If it would not open, every call throws.
  Context gpu() { return opening().get(); }

  /// Another device, for work that the first cannot do. It stays open as long as the first.
  Context other_gpu(std::size_t index) {
    const std::scoped_lock lock(others_mutex_);
    ContextOptions options = options_;
    options.device = DeviceIndex{index};
    return others_.try_emplace(index, options).first->second;
  }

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
    Context context(options_, compiler_);
    const std::scoped_lock lock(mutex_);
    return ready_.emplace(std::move(context));
  }

  ContextOptions options_;
  NamedBuffers* buffers_;
  std::shared_ptr<ShaderCompiler> compiler_;
  std::mutex mutex_;
  std::mutex others_mutex_;
  std::map<std::size_t, Context> others_;
  std::optional<Context> ready_;
  std::shared_future<Context> context_;
};

}  // namespace gpuc
