#pragma once

#include <memory>
#include <vector>

#include "gpu/context_options.hpp"
#include "gpu/vk/physical_device.hpp"

namespace gpuc::vk {

/// The connection to the loader, and the devices that it offers: none if there is no driver.
class Instance {
 public:
  explicit Instance(ValidationSink validation);
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;

  const std::vector<PhysicalDevice>& devices() const { return devices_; }
  std::vector<DeviceInfo> device_infos() const;

 private:
  struct Destroy {
    VkDebugUtilsMessengerEXT messenger;
    void operator()(VkInstance instance) const;
  };

  ValidationSink validation_;
  std::unique_ptr<VkInstance_T, Destroy> instance_;
  std::vector<PhysicalDevice> devices_;
};

}  // namespace gpuc::vk
