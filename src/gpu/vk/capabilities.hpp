#pragma once

#include "gpu/vk/physical_device.hpp"

// A kernel that declares a SPIR-V capability whose feature was not enabled may crash the driver, or give zeros.

namespace gpuc::vk {

/// The SPIR-V capabilities that the device's enabled features allow.
std::set<std::uint32_t> capabilities_of(const PhysicalDevice& device);

/// For a message, to follow "has no".
std::string describe_capability(std::uint32_t capability);

}  // namespace gpuc::vk
