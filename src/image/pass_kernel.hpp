#pragma once

#include "gpu/context.hpp"
#include "image/program.hpp"

namespace gpuc::image {

/// One pass of a program as a kernel, with its steps fused. Sizes and parameters are data, so pictures share pipelines.
class PassKernel {
 public:
  PassKernel(const Context& gpu, const Program& program, std::size_t index);

  /// The buffers of one dispatch, each with the part of its picture that it holds.
  struct Part {
    Tensor tensor;
    Rect rect;
  };
  void dispatch(Batch& batch, const Part& input, const Part& kept, const Part& output) const;

  /// The device memory that a program's kernels take for their parameters.
  static std::size_t table_bytes(const Program& program);

 private:
  const Program& program_;
  std::size_t index_;
  Kernel kernel_;
  std::uint32_t taps_at_ = 0;
  Tensor table_;
};

}  // namespace gpuc::image
