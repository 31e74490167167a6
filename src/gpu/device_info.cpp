#include "gpu/device_info.hpp"

#include "gpu/vk/capabilities.hpp"
#include "gpu/vk/instance.hpp"

namespace gpuc {

std::string_view name_of(DeviceType type) {
  return std::array{"discrete", "integrated", "virtual", "software"}.at(static_cast<std::size_t>(type));
}

std::string missing_capability(const DeviceInfo& device, std::span<const std::uint32_t> capabilities) {
  for (const std::uint32_t capability : capabilities) {
    if (!device.capabilities.contains(capability)) return vk::describe_capability(capability);
  }
  return {};
}

std::vector<DeviceInfo> list_devices() { return vk::Instance({}).device_infos(); }

}  // namespace gpuc
