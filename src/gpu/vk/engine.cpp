#include "gpu/vk/engine.hpp"

#include <thread>

#include "base/fail.hpp"

namespace gpuc::vk {

Engine::Engine(const ContextOptions& options, std::shared_ptr<ShaderCompiler> compiler)
    : profiler_(options.profiler),
      device_(profiled(profiler(), "start-up", [&] { return std::make_shared<const Device>(options); })),
      memory_cap_(std::min(options.max_memory.value_or(info().memory), info().memory)),
      shared_(options.shared),
      pool_(std::make_shared<BufferPool>(device_, memory_cap_)),
      cache_(options.cache_folder),
      compiler_(std::move(compiler)),
      queue_(device_, QueueKind::Compute, profiler()) {
  if (device_->queue_families().size() > 1) transfers_.emplace(device_, QueueKind::Transfer, profiler());
}

void Engine::wait_all() {
  queue_.wait_all();
  if (transfers_) transfers_->wait_all();
}

// Half the card leaves room for other programs; three quarters of the cap, for the pool's rounding.
std::size_t Engine::memory_budget(std::size_t cap) const {
  return std::min(info().memory / 2, std::min(cap, memory_cap_) / 4 * 3);
}

// When memory runs out, it frees what it can and tries once more. A shared context goes on trying for a while, since
// other jobs may release memory.
template <class Allocate>
auto Engine::retrying(std::size_t size, const Allocate& attempt) {
  constexpr double timeout_ms = 3000;
  const Stopwatch watch;
  for (bool is_first = true;; is_first = false) {
    try {
      return attempt();
    } catch (const OutOfMemory&) {
      if (!is_first && (!shared_ || size > memory_cap_ || watch.elapsed_ms() > timeout_ms)) throw;
    }
    if (!is_first) std::this_thread::sleep_for(std::chrono::milliseconds(5));
    // Unfinished work may be all that holds some buffers.
    wait_all();
    pool_->free_idle();
  }
}

std::shared_ptr<Buffer> Engine::allocate(Memory memory, std::size_t size) {
  return retrying(size, [&] { return pool_->acquire(memory, size); });
}

std::shared_ptr<const ImageMemory> Engine::allocate(const TextureLayout& layout) {
  return retrying(layout.size_bytes(), [&] { return std::make_shared<const ImageMemory>(device_, *pool_, layout); });
}

VkSampler Engine::sampler(const Sampler& settings) {
  const std::scoped_lock lock(samplers_mutex_);
  auto& known = samplers_[{settings.filter, settings.wrap}];
  if (known.get() == VK_NULL_HANDLE) known = create_sampler(*device_, settings);
  return known.get();
}

std::shared_ptr<const Pipeline> Engine::pipeline(const ShaderSource& source, const KernelOptions& options) {
  std::shared_ptr<const CompiledShader> shader = compiler_->compile(source, options.defines);
  return with_context(source.name, [&] {
    const Specialization specialization(shader->reflection, options.constants);
    Digest key = shader->digest;
    key.add(Pipeline::revision);
    key.add(source.name).add((options.whole_subgroups ? 1U : 0U) + (options.robust ? 2U : 0U));
    key.add(bytes_of(std::span(specialization.entries))).add(bytes_of(std::span(specialization.words)));

    const Digest stored_key = key;
    key.add(source.folder.string());  // A pipeline keeps its source, whose includes may be read again.
    return pipelines_.get(key, [&](const std::shared_ptr<const Pipeline>& known) -> std::shared_ptr<const Pipeline> {
      if (known) {
        ++kernel_hits_;
        return known;
      }
      ++kernel_misses_;
      const ProfiledStage stage(profiler(), "compile pipeline");
      auto pipeline = std::make_shared<Pipeline>(Pipeline{device_, source, options, shader});
      pipeline->build(specialization, cache_, stored_key);
      return pipeline;
    });
  });
}

}  // namespace gpuc::vk
