#pragma once

#include <array>
#include <vector>

#include "gpu/kernel.hpp"
#include "gpu/vk/api.hpp"

namespace gpuc::vk {

/// Named constants, checked against a shader and laid out for Vulkan.
struct Specialization {
  Specialization(const Reflection& reflection, const std::vector<Constant>& constants);

  /// Points into this object.
  VkSpecializationInfo info() const;

  std::vector<VkSpecializationMapEntry> entries;
  std::vector<std::uint32_t> words;
  std::array<std::uint32_t, 3> workgroup_size{};
};

}  // namespace gpuc::vk
