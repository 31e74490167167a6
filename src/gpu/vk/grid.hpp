#pragma once

#include <vector>

#include "gpu/vk/command.hpp"

namespace gpuc::vk {

struct Grid {
  std::vector<GridPart> parts;  ///< None for an empty grid.
  std::vector<Define> defines;  ///< If there are any, the kernel must be compiled again with them.
};

/// Fits a grid of workgroups to a device, folding an axis that is too long into z.
Grid plan_grid(const Extent& groups, const Pipeline& pipeline, const DeviceLimits& limits);

}  // namespace gpuc::vk
