#include "gpu/context.hpp"

#include "base/parallel.hpp"
#include "gpu/vk/engine.hpp"

namespace gpuc {

std::span<const EmbeddedFile> precompiled_shaders();

std::shared_ptr<ShaderCompiler> make_shader_compiler(const ContextOptions& options) {
  return std::make_shared<ShaderCompiler>(DiskCache(options.cache_folder), options.profiler.get(),
                                          precompiled_shaders());
}

Context::Context(const ContextOptions& options) : Context(options, make_shader_compiler(options)) {}

Context::Context(const ContextOptions& options, std::shared_ptr<ShaderCompiler> compiler)
    : engine_(std::make_shared<vk::Engine>(options, std::move(compiler))) {}

const DeviceInfo& Context::info() const { return engine_->info(); }

std::size_t Context::memory_budget() const { return engine_->memory_budget(planned_cap_); }

Context Context::planning_for(std::size_t max_memory) const {
  Context view = *this;
  view.planned_cap_ = max_memory;
  return view;
}

bool Context::is_lost() const { return engine_->is_lost(); }

Context::Usage Context::usage() const {
  return {engine_->device_bytes(), engine_->kernel_hits(), engine_->kernel_misses()};
}

Tensor Context::tensor(DType dtype, Shape shape) const { return {engine_, dtype, std::move(shape)}; }

Texture Context::texture(const TextureLayout& layout) const { return {engine_, layout}; }

Staging Context::staging(std::size_t bytes) const { return {*engine_, bytes}; }

std::shared_ptr<const CompiledShader> Context::translate(const ShaderSource& source,
                                                         const std::vector<Define>& defines) const {
  return engine_->compiler().compile(source, defines);
}

Kernel Context::compile(const ShaderSource& source, const KernelOptions& options) const {
  return Kernel(engine_->pipeline(source, options));
}

Kernel Context::compile(std::string_view glsl, const KernelOptions& options) const {
  return compile(ShaderSource{"kernel", std::string(glsl)}, options);
}

void Context::compile_all(std::span<const KernelRequest> requests) const {
  parallel_for(requests.size(), available_threads(), [&](std::size_t i) { compile(requests[i]); });
}

void Context::wait() const { engine_->wait_all(); }

Batch Context::batch() const { return Batch(engine_); }

Event Context::dispatch(const Kernel& kernel, const std::vector<Tensor>& tensors, const Launch& launch) const {
  return batch().dispatch(kernel, tensors, launch).submit();
}

}  // namespace gpuc
