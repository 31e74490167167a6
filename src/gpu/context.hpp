#pragma once

#include <memory>
#include <ranges>
#include <string_view>

#include "gpu/batch.hpp"
#include "gpu/context_options.hpp"
#include "shader/compiler.hpp"

namespace gpuc {

/// The compiler that a Context would make for itself. It knows the shaders that were compiled with the program.
std::shared_ptr<ShaderCompiler> make_shader_compiler(const ContextOptions& options);

/// An open device. Copies share it, and it closes when the last of them and of its tensors, kernels and events is gone.
/// Any thread may call it. Everything here reports failure by throwing Error; once the device is lost, it stays lost.
///
///     gpuc::Context gpu;
///     auto x = gpu.upload(values);
///     auto y = gpu.tensor<float>(x.shape());
///     gpu.dispatch(gpu.compile(source), {x, y}, {.threads = x.size()});
///     std::vector<float> result = y.download<float>();
class Context {
 public:
  explicit Context(const ContextOptions& options = {});
  /// With a compiler that can be put to work while the device opens.
  Context(const ContextOptions& options, std::shared_ptr<ShaderCompiler> compiler);

  const DeviceInfo& info() const;

  /// The bytes of device memory that a job should plan to stay within.
  std::size_t memory_budget() const;

  /// A copy that shares the device, but whose memory_budget() allows for this cap. The cap is not enforced.
  Context planning_for(std::size_t max_memory) const;

  bool is_lost() const;

  /// Whether it is in this device's memory.
  bool owns(const Tensor& tensor) const { return tensor.engine_ == engine_; }

  struct Usage {
    std::size_t device_bytes = 0;  ///< Idle buffers count.
    std::size_t kernel_hits = 0;   ///< Compilations that found their pipeline in memory.
    std::size_t kernel_misses = 0;
  };
  Usage usage() const;

  /// The contents are undefined until written.
  Tensor tensor(DType dtype, Shape shape) const;

  template <class T>
  Tensor tensor(Shape shape) const {
    return tensor(dtype_of<T>(), std::move(shape));
  }

  template <std::ranges::contiguous_range Values>
  Tensor upload(const Values& values, Shape shape) const {
    Tensor result = tensor<std::ranges::range_value_t<Values>>(std::move(shape));
    result.write(bytes_of(std::span(values)));
    return result;
  }

  template <std::ranges::contiguous_range Values>
  Tensor upload(const Values& values) const {
    return upload(values, {std::ranges::size(values)});
  }

  /// It starts as zeros.
  Texture texture(const TextureLayout& layout) const;

  Staging staging(std::size_t bytes) const;

  /// Compiles to SPIR-V and reflects it, but builds no pipeline.
  std::shared_ptr<const CompiledShader> translate(const ShaderSource& source, const std::vector<Define>& defines) const;

  /// Compiling the same thing again is cheap.
  Kernel compile(const ShaderSource& source, const KernelOptions& options = {}) const;
  Kernel compile(std::string_view glsl, const KernelOptions& options = {}) const;
  Kernel compile(const KernelRequest& request) const { return compile(request.source, request.options); }

  /// Compiles them in parallel, so that compile() finds each ready.
  void compile_all(std::span<const KernelRequest> requests) const;

  Batch batch() const;

  /// A batch of one step, submitted.
  Event dispatch(const Kernel& kernel, const std::vector<Tensor>& tensors, const Launch& launch) const;

  /// Waits for all the work that has been submitted.
  void wait() const;

 private:
  std::shared_ptr<vk::Engine> engine_;
  std::size_t planned_cap_ = SIZE_MAX;
};

}  // namespace gpuc
