#include "gpu/device_info.hpp"

#include "gpu/vk/instance.hpp"

namespace gpuc {

std::string_view name_of(DeviceType type) {
  return std::array{"discrete", "integrated", "virtual", "software"}.at(static_cast<std::size_t>(type));
}

std::vector<DeviceInfo> list_devices() { return vk::Instance({}).device_infos(); }

}  // namespace gpuc
