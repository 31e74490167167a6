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

/// Selects the type in element.glsl.
Define type_define(DType type);

/// The elements in one of its Vectors.
std::size_t vector_width(DType type);

/// Tells vectors.glsl or chunks.glsl which tests they can skip, for accesses of `width` and steps of `step` along K.
std::vector<Constant> alignment_constants(const Dims& dims, std::size_t slice_depth, std::size_t width,
                                          std::size_t step);

/// Numbers workgroups as grid.glsl expects.
Extent grid_of(std::size_t groups, std::size_t layers = 1);

}  // namespace gpuc::matmul
