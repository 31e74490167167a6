// Opens the first discrete Vulkan device, or failing that the first of any kind, and closes it. No program that uses
// the device can be quicker, so this is the yardstick for start-up time. It shares no code with gpuc.

#include <algorithm>
#include <array>
#include <cstdint>

#include <vulkan/vulkan_core.h>

int main() {
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_2};
  const VkInstanceCreateInfo instance_info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                           .pApplicationInfo = &application};
  VkInstance instance = VK_NULL_HANDLE;
  if (vkCreateInstance(&instance_info, nullptr, &instance) != VK_SUCCESS) return 1;

  std::array<VkPhysicalDevice, 16> all{};
  std::uint32_t count = all.size();
  if (vkEnumeratePhysicalDevices(instance, &count, all.data()) < VK_SUCCESS || count == 0) return 1;
  std::partition(all.begin(), all.begin() + count, [](VkPhysicalDevice candidate) {
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(candidate, &properties);
    return properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
  });

  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{
      .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &priority};
  const VkDeviceCreateInfo device_info{
      .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue};
  VkDevice device = VK_NULL_HANDLE;
  if (vkCreateDevice(all[0], &device_info, nullptr, &device) != VK_SUCCESS) return 1;
  vkDestroyDevice(device, nullptr);
  vkDestroyInstance(instance, nullptr);
}
