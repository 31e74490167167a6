#include "matmul/tiling.hpp"

#include <algorithm>

#include "base/checked.hpp"

namespace gpuc::matmul {

bool allows_workgroup(const DeviceInfo& device, std::size_t threads, std::size_t shared_bytes) {
  const DeviceLimits& limits = device.limits;
  return threads <= std::min(limits.invocations, limits.workgroup_size[0]) && shared_bytes <= limits.shared_memory;
}

void add_tiling(std::vector<Constant>& constants, const Tiling& tiling, std::uint32_t lanes) {
  constants.insert(constants.end(), {{"THREADS", tiling.workers() * lanes},
                                     {"DOWN", tiling.down},
                                     {"ACROSS", tiling.across},
                                     {"WORKERS_DOWN", tiling.workers_down},
                                     {"WORKERS_ACROSS", tiling.workers_across},
                                     {"DEPTH", tiling.depth}});
}

std::size_t tile_count(const Dims& dims, const Tiling& tiling, const FragmentShape& unit) {
  return ceil_div(dims.m, tiling.rows(unit)) * ceil_div(dims.n, tiling.columns(unit));
}

// Vulkan does not say how many compute units there are.
std::size_t tiles_to_fill(const DeviceInfo& device) {
  if (device.type == DeviceType::Discrete) return 120;
  return device.type == DeviceType::Software ? 8 : 24;
}

Tiling default_tiling(std::span<const TileChoice> choices, const DeviceInfo& device, const Dims& dims) {
  for (const auto& [tiling, rows, columns, default_from] : choices) {
    if (!default_from) continue;
    const std::size_t tiles = ceil_div(dims.m, rows) * ceil_div(dims.n, columns);
    const bool mostly_inside = 4 * dims.m * dims.n >= 3 * tiles * rows * columns;
    if (*default_from == 0 || (mostly_inside && tiles * dims.count >= *default_from * tiles_to_fill(device)))
      return tiling;
  }
  return choices.back().tiling;
}

}  // namespace gpuc::matmul
