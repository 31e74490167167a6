#include "gpu/vk/device.hpp"

#include "base/checked.hpp"
#include "base/fail.hpp"

namespace gpuc::vk {

Device::Device(const ContextOptions& options)
    : instance_(options.validation),
      physical_(instance_.devices().at(choose_device(instance_.device_infos(), options.device).index)) {
  if (options.minimal_device) {
    physical_.info.limits = {};
    physical_.info.timestamps = physical_.info.fp64 = physical_.info.int64 = false;
  }
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueFamilyIndex = physical_.queue_family,
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
  Features& features = physical_.features;
  const VkDeviceCreateInfo create{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                  .pNext = features.link(),
                                  .queueCreateInfoCount = 1,
                                  .pQueueCreateInfos = &queue,
                                  .enabledExtensionCount = narrow<std::uint32_t>(features.extensions.size()),
                                  .ppEnabledExtensionNames = features.extensions.data()};
  try {
    check(vkCreateDevice(physical_.handle, &create, nullptr, &handle_), "open the device");
  } catch (const Error& error) {
    fail_device("{}: {}", info().name, error.what());
  }
}

Device::~Device() { vkDestroyDevice(handle_, nullptr); }

}  // namespace gpuc::vk
