#include "matmul/kernel.hpp"

#include <array>

#include "matmul/plain.hpp"
#include "matmul/split.hpp"

namespace gpuc::matmul {

std::span<const KernelEntry> kernels() {
  static constexpr std::array<KernelEntry, 2> table{{
      {"plain", "f32 in 8x8 register tiles; runs on every device", [](const DeviceInfo&) { return std::string(); },
       [](const DeviceInfo&, const Dims&) { return true; }, prepare_plain},
      {"split", "each f32 as two f16 halves, on tensor cores", why_split_is_unavailable, split_pays_off, prepare_split},
  }};
  return table;
}

const KernelEntry& default_kernel(const DeviceInfo& device, const Dims& dims) {
  const KernelEntry* best = kernels().data();
  for (const KernelEntry& kernel : kernels()) {
    if (kernel.why_unavailable(device).empty() && kernel.pays_off(device, dims)) best = &kernel;
  }
  return *best;
}

}  // namespace gpuc::matmul
