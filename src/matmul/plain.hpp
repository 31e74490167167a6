#pragma once

// The kernel `plain`: tiled and double-buffered, with no tensor cores. These fill its KernelEntry.

#include "matmul/kernel.hpp"

namespace gpuc::matmul {

std::vector<TileChoice> plain_tilings(const DeviceInfo& device, DType type);
std::unique_ptr<Multiplier> prepare_plain(const Context& gpu, DType type, const Tiling& chosen);

}  // namespace gpuc::matmul
