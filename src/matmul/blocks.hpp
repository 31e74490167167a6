#pragma once

#include "matmul/kernel.hpp"

namespace gpuc::matmul {

/// The size of the blocks to cut a product into, so that each one's buffers fit the device's range and `memory_budget`,
/// its loops stay under max_loop_trips, and it finishes long before a driver's watchdog would step in.
Dims plan_blocks(const Dims& whole, const DeviceInfo& device, std::size_t memory_budget, const Multiplier& multiplier);

}  // namespace gpuc::matmul
