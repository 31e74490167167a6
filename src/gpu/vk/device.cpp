#include "gpu/vk/device.hpp"

#include "base/checked.hpp"
#include "base/fail.hpp"

namespace gpuc::vk {

Device::Device(const ContextOptions& options)
    : instance_(options.validation),
      physical_(instance_.devices().at(choose_device(instance_.device_infos(), options.device).index)) {
  if (options.minimal_device) {
    physical_.info.limits = {};
    physical_.info.timestamps = false;
    physical_.info.fp64 = false;
    physical_.info.int64 = false;
  }
  const float priority = 1;
  queue_families_ = {physical_.queue_family};
  if (options.transfer_queue && physical_.transfer_family) queue_families_.push_back(*physical_.transfer_family);
  std::vector<VkDeviceQueueCreateInfo> queues;
  queues.reserve(queue_families_.size());
  for (const std::uint32_t family : queue_families_)
    queues.push_back({VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, family, 1, &priority});
  Features& features = physical_.features;
  const VkDeviceCreateInfo create{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                  .pNext = features.link(),
                                  .queueCreateInfoCount = narrow<std::uint32_t>(queues.size()),
                                  .pQueueCreateInfos = queues.data(),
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
