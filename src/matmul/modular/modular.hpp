#pragma once

// f64 on i8 tensor cores, by the Ozaki-II scheme of Ozaki, Uchino and Imamura (2025). docs/matmul.md has the method and
// its error bound.

#include "matmul/kernel.hpp"

namespace gpuc::matmul {

std::string why_no_modular(const DeviceInfo& device, DType type);
/// For a product of middling size, this times the device's f64 arithmetic.
bool modular_pays_off(const Context& gpu, const Dims& dims);
std::vector<TileChoice> modular_tilings(const DeviceInfo& device, DType type);
std::unique_ptr<Multiplier> prepare_modular(const Context& gpu, DType type, const Tiling& tiling);

}  // namespace gpuc::matmul
