#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "gpu/vk/buffer_pool.hpp"
#include "gpu/vk/queue.hpp"

namespace gpuc::vk {

/// The implementation of a Context. It owns the queues, the buffer pool and the cache of pipelines.
/// Contexts, tensors, textures, batches and events share its ownership. Thread-safe.
class Engine {
 public:
  Engine(const ContextOptions& options, std::shared_ptr<ShaderCompiler> compiler);

  const DeviceInfo& info() const { return device_->info(); }
  std::size_t memory_budget(std::size_t cap) const;
  std::size_t device_bytes() const { return pool_->device_bytes(); }
  std::size_t kernel_hits() const { return kernel_hits_; }
  std::size_t kernel_misses() const { return kernel_misses_; }
  Profiler* profiler() const { return profiler_.get(); }
  ShaderCompiler& compiler() { return *compiler_; }
  bool has_transfer_queue() const { return transfers_.has_value(); }
  Queue& queue(QueueKind kind) { return kind == QueueKind::Transfer && transfers_ ? *transfers_ : queue_; }
  bool is_lost() const { return queue_.is_lost() || (transfers_ && transfers_->is_lost()); }
  void wait_all();

  std::shared_ptr<Buffer> allocate(Memory memory, std::size_t size);
  std::shared_ptr<const ImageMemory> allocate(const TextureLayout& layout);
  /// It lasts as long as the engine.
  VkSampler sampler(const Sampler& settings);
  std::shared_ptr<const Pipeline> pipeline(const ShaderSource& source, const KernelOptions& options);

  template <class Object>
  bool owns(const Object& object) const {
    return object.device == device_;
  }

 private:
  template <class Allocate>
  auto retrying(std::size_t size, const Allocate& attempt);

  std::shared_ptr<Profiler> profiler_;
  std::shared_ptr<const Device> device_;
  std::size_t memory_cap_;
  bool shared_;
  std::atomic<std::size_t> kernel_hits_ = 0;
  std::atomic<std::size_t> kernel_misses_ = 0;
  std::shared_ptr<BufferPool> pool_;
  DiskCache cache_;
  std::shared_ptr<ShaderCompiler> compiler_;
  Memo<Pipeline> pipelines_;
  std::mutex samplers_mutex_;
  std::map<std::pair<Sampler::Filter, Sampler::Wrap>, Handle<VkSampler, vkDestroySampler>> samplers_;
  // Last, so that they have drained before the rest is destroyed.
  Queue queue_;
  std::optional<Queue> transfers_;
};

}  // namespace gpuc::vk
