#pragma once

#include <functional>

#include "matmul/kernel.hpp"

namespace gpuc::matmul {

/// What one dispatch of a shader that includes operands.glsl needs beyond its operands.
struct Pass {
  std::size_t groups;  ///< For one product.
  KernelOptions options = {};
};

/// A kernel that is one dispatch of shaders/matmul/`shader`.comp. `plan` gets the product's sizes and the slice depth.
std::unique_ptr<Multiplier> single_pass(const Context& gpu, DType type, const std::string& shader,
                                        std::function<Pass(const Dims&, std::size_t)> plan);

/// shaders/matmul/`name`.comp.
ShaderSource shader_named(const std::string& name);

/// The push constants of operands.glsl, followed by those that the shader adds.
PushConstants product_constants(const DeviceProduct& product, std::size_t slice_depth,
                                const std::vector<std::size_t>& more = {});

/// Selects the type in element.glsl.
Define type_define(DType type);

/// The elements in one of its Vectors.
std::size_t vector_width(DType type);

/// Tells vectors.glsl or chunks.glsl which tests they can skip, for accesses of `width` and steps of `step` along K.
std::vector<Constant> alignment_constants(const Dims& dims, std::size_t slice_depth, std::size_t width,
                                          std::size_t step);

/// What fragments.glsl needs.
std::vector<Constant> fragment_constants(const DeviceInfo& device, DType type);

/// How much a thread moves at once on the way to a fragment, each of whose rows must start on such a chunk.
std::size_t chunk_bytes(const FragmentShape& shape, DType type);
Define chunk_define(std::size_t bytes);

/// Numbers workgroups as grid.glsl expects.
Extent grid_of(std::size_t groups, std::size_t layers = 1);
/// The same for workgroups of 128 threads.
Extent grid_for_threads(std::size_t threads, std::size_t layers = 1);

}  // namespace gpuc::matmul
