#pragma once

#include "matmul/runner.hpp"

namespace gpuc::matmul {

/// `a @ b` without leaving the device, if they are floats of one type whose product is one block. Otherwise nothing.
/// Unlike a product of host arrays, it is not redone where the device flushes subnormal values.
std::optional<Tensor> multiply_in_place(Runner& runner, const Tensor& a, const Tensor& b);

/// `a @ b` for any tensors of one operand type, by way of the host if need be.
Tensor multiply(const Context& gpu, const Tensor& a, const Tensor& b);

}  // namespace gpuc::matmul
