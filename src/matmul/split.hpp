#pragma once

#include "matmul/kernel.hpp"

// f32 on f16 tensor cores, after Ootomo and Yokota (2022). docs/matmul.md has the method and its error bound.

namespace gpuc::matmul {

/// See product.comp.
struct SplitTiling {
  std::uint32_t down;
  std::uint32_t across;
  std::uint32_t subgroups_down;
  std::uint32_t subgroups_across;
  std::uint32_t chain;
  std::vector<Define> defines = {};
  std::string file = {};
};

std::string why_split_is_unavailable(const DeviceInfo& device);
bool split_pays_off(const DeviceInfo& device, const Dims& dims);
std::unique_ptr<Multiplier> prepare_split(const Context& gpu);
std::unique_ptr<Multiplier> prepare_split_with(const Context& gpu, const SplitTiling& tiling);

}  // namespace gpuc::matmul
