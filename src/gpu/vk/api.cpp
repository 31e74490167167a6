#include "gpu/vk/api.hpp"

#include "base/fail.hpp"

namespace gpuc::vk {

void check(VkResult result, std::string_view action) {
  if (result >= VK_SUCCESS) return;
  switch (result) {
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
      throw OutOfMemory(fmt::format("cannot {}: out of device memory; --max-memory makes gpuc use less", action));
    case VK_ERROR_OUT_OF_HOST_MEMORY:
      throw OutOfMemory(fmt::format("cannot {}: out of host memory", action));
    case VK_ERROR_TOO_MANY_OBJECTS:
      throw OutOfMemory(fmt::format("cannot {}: the driver allows no more allocations", action));
    case VK_ERROR_DEVICE_LOST:
      fail_device("cannot {}: the device was lost (the driver reset it, or it failed)", action);
    case VK_ERROR_INITIALIZATION_FAILED:
      fail_device("cannot {}: the driver failed to initialise", action);
    case VK_ERROR_LAYER_NOT_PRESENT:
      fail_device("cannot {}: a Vulkan layer is missing; validation needs vulkan-validationlayers", action);
    default:
      fail_device("cannot {}: Vulkan error {}", action, static_cast<int>(result));
  }
}

}  // namespace gpuc::vk
