#include "matmul/resident.hpp"

#include "base/fail.hpp"
#include "matmul/overflow.hpp"
#include "matmul/shapes.hpp"
#include "matmul/stream.hpp"

namespace gpuc::matmul {

bool can_multiply_in_place(const Runner& runner, const Broadcast& shapes, DType type) {
  return is_float(type) && shapes.parts() == 1 && runner.plan().block == shapes.dims();
}

Tensor multiply_in_place(Runner& runner, const Tensor& a, const Tensor& b) {
  const Broadcast shapes(a.shape(), b.shape());
  const Dims& dims = shapes.dims();
  Tensor c = runner.gpu().tensor(sum_type(a.dtype()), shapes.result());
  runner.run({a, b, c, dims, dims.count > 1 && a.size() == dims.m * dims.k});
  return c;
}

Tensor multiply(const Context& gpu, const Tensor& a, const Tensor& b) {
  const DType type = a.dtype();
  if (b.dtype() != type || operand_type(type) != type)
    fail("cannot multiply {} by {}", name_of(type), name_of(b.dtype()));
  const Broadcast shapes(a.shape(), b.shape());
  std::optional<Runner> runner;
  if (shapes.parts() > 0 && shapes.dims().flops() > 0) {
    runner.emplace(gpu, default_kernel(gpu, type, shapes.dims()), type, shapes.dims());
    if (can_multiply_in_place(*runner, shapes, type)) return multiply_in_place(*runner, a, b);
  }

  const Array left = Array(a).to_host();
  const Array right = Array(b).to_host();
  Array result(sum_type(type), shapes.result());
  std::ranges::fill(result.bytes(), 0);
  for (std::size_t i = 0; runner && i < shapes.parts(); ++i) {
    multiply_on_device(*runner, shapes.part(i, left, right, result));
    require_no_overflow(shapes.part(i, left, right, result));
  }
  Tensor c = gpu.tensor(result.dtype(), result.shape());
  c.write(result.bytes());
  return c;
}

}  // namespace gpuc::matmul
