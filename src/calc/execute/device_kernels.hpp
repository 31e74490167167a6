#pragma once

#include "calc/execute/backend.hpp"

namespace gpuc::calc {

/// All that a task's dispatch needs, beside its prologue and its result.
struct DeviceKernel {
  std::string shader;  ///< In shaders/calc/.
  Launch launch;
  std::vector<Define> defines = {};
  Bytes settings = {};
  bool by_quads = false;           ///< See prologue_of().
  bool starts_from_zeros = false;  ///< Its result must be cleared first.
};

DeviceKernel device_kernel_for(const Task& task, const Domain& domain, const DeviceInfo& device);

/// For a kernel that takes four cells at a time, and `group_cells` in a workgroup.
Launch launch_by_quads(const Shape& cells, std::size_t group_cells = 512);

}  // namespace gpuc::calc
