#pragma once

// The kernel `tensor`: f16, bf16 and i8 on tensor cores. These fill its KernelEntry.

#include "matmul/kernel.hpp"

namespace gpuc::matmul {

std::string why_no_tensor(const DeviceInfo& device, DType type);
bool tensor_pays_off(const Context& gpu, const Dims& dims);
std::vector<TileChoice> tensor_tilings(const DeviceInfo& device, DType type);
std::unique_ptr<Multiplier> prepare_tensor(const Context& gpu, DType type, const Tiling& tiling);

}  // namespace gpuc::matmul
