#pragma once

#include "gpu/context_options.hpp"
#include "gpu/tensor.hpp"
#include "gpu/vk/instance.hpp"

namespace gpuc::vk {

/// The chosen device, opened. Every Vulkan object keeps a share in it, so it is the last to go.
class Device {
 public:
  explicit Device(const ContextOptions& options);
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device();

  VkDevice handle() const { return handle_; }
  const PhysicalDevice& physical() const { return physical_; }
  const DeviceInfo& info() const { return physical_.info; }

  /// Those that were opened: for compute, and then for transfers if there is one.
  std::span<const std::uint32_t> queue_families() const { return queue_families_; }
  std::uint32_t queue_family(QueueKind kind) const { return queue_families_.at(kind == QueueKind::Transfer ? 1 : 0); }

 private:
  Instance instance_;
  PhysicalDevice physical_;
  std::vector<std::uint32_t> queue_families_;
  VkDevice handle_ = VK_NULL_HANDLE;
};

}  // namespace gpuc::vk
