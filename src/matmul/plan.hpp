#pragma once

#include "matmul/kernel.hpp"

namespace gpuc::matmul {

/// How a product is cut up to suit a device.
struct Plan {
  /// What is on the device at one time: its buffers fit the device's range and the memory budget. It holds several
  /// products of a batch only if they are whole.
  Dims block;
  /// K within a block is sliced, to find work for the whole device when C is small. Loops stay under
  /// max_loop_iterations.
  std::size_t slice_depth;
  /// The rows in one submission, which ends long before a driver's watchdog would step in.
  std::size_t band;
  std::size_t fallback_band;  ///< The same for `plain`, should the kernel decline.
};

/// About half a second of `plain` in f32, for the slowest device of its kind.
double max_submission_flops(const DeviceInfo& device);

Plan plan_product(const Dims& whole, DType type, const KernelEntry& kernel, const Multiplier& multiplier,
                  const DeviceInfo& device, std::size_t memory_budget);

}  // namespace gpuc::matmul
