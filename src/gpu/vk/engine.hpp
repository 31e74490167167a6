#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "gpu/vk/buffer_pool.hpp"
#include "gpu/vk/queue.hpp"

namespace gpuc::vk {

/// What stands behind a Context: the device with its queue, memory and pipelines.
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
  Queue& queue() { return queue_; }

  std::shared_ptr<Buffer> allocate(Memory memory, std::size_t size);
  std::shared_ptr<const Pipeline> pipeline(const ShaderSource& source, const KernelOptions& options);

  template <class Resource>
  bool owns(const Resource& resource) const {
    return resource.device == device_;
  }

 private:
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
  Queue queue_;  ///< Last, so that it has drained before the rest is destroyed.
};

}  // namespace gpuc::vk
