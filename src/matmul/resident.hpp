#pragma once

// Products of operands that are already on the device.

#include "matmul/runner.hpp"
#include "matmul/shapes.hpp"

namespace gpuc::matmul {

/// Whether the operands are floats, and their product is one block of the runner's.
bool can_multiply_in_place(const Runner& runner, const Broadcast& shapes, DType type);

/// Unlike a product of host arrays, this is not redone where the device flushes subnormal values.
Tensor multiply_in_place(Runner& runner, const Tensor& a, const Tensor& b);

/// `a @ b` for any tensors of one operand type, by way of the host if need be.
Tensor multiply(const Context& gpu, const Tensor& a, const Tensor& b);

}  // namespace gpuc::matmul
