#pragma once

#include <span>

#include "gpu/vk/command.hpp"

namespace gpuc::vk {

/// The descriptor sets of one submission, from a pool that grows to fit.
class Descriptors {
 public:
  explicit Descriptors(const Device& device) : device_(device) {}

  /// Gives a set for each command, or null for one that needs none. The sets from the call before must be out of use.
  /// A dispatch that binds what a recent one did shares its set, so a loop that is unrolled costs little to record.
  std::vector<VkDescriptorSet> sets_for(std::span<const Command> commands);

 private:
  void reset_pool(std::size_t descriptors, bool has_images);
  VkDescriptorSet write_set(const Command& command) const;

  const Device& device_;
  Handle<VkDescriptorPool, vkDestroyDescriptorPool> pool_;
  std::uint32_t capacity_ = 0;  ///< Of sets, and of each type of descriptor.
  bool holds_images_ = false;
};

}  // namespace gpuc::vk
