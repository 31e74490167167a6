#pragma once

// f32 on f16 tensor cores, after Ootomo and Yokota (2022). docs/matmul.md has the method and its error bound.

#include "matmul/kernel.hpp"

namespace gpuc::matmul {

std::string why_no_split(const DeviceInfo& device, DType type);
bool split_pays_off(const Context& gpu, const Dims& dims);
std::vector<TileChoice> split_tilings(const DeviceInfo& device, DType type);
std::unique_ptr<Multiplier> prepare_split(const Context& gpu, DType type, const Tiling& tiling);

}  // namespace gpuc::matmul
