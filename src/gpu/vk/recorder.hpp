#pragma once

#include <span>

#include "gpu/event.hpp"
#include "gpu/vk/descriptors.hpp"
#include "gpu/vk/hazards.hpp"

namespace gpuc::vk {

/// A reusable command buffer, with the descriptors and timestamp queries that one submission needs.
/// A Queue owns it, and uses it only under its lock.
class Recorder {
 public:
  Recorder(const Device& device, QueueKind kind);

  /// Its previous submission must have finished.
  VkCommandBuffer record(std::span<const Command> commands, Hazards& hazards, Timed timestamps);

  /// After a submission with timestamps has finished: the milliseconds of each of the `count` spans that it timed.
  std::vector<double> durations(std::size_t count) const;

 private:
  enum class Consumer { Device, IndirectDispatch, Host };

  void barrier(Consumer consumer);
  void reset_queries(std::uint32_t count);
  void encode(const Command& command, const Dispatch& dispatch);
  void encode(const Command& command, const Copy& copy);
  void encode(const Command& command, const Fill& fill);
  void encode(const Command& command, InitialiseImage);
  void encode(const Command& command, CopyImage);
  void encode(const Command& command, MakeMipmaps);

  const Device& device_;
  QueueKind kind_;
  Handle<VkCommandPool, vkDestroyCommandPool> command_pool_;
  VkCommandBuffer buffer_ = VK_NULL_HANDLE;
  Descriptors descriptors_;
  Handle<VkQueryPool, vkDestroyQueryPool> query_pool_;
  std::uint32_t query_capacity_ = 0;
};

}  // namespace gpuc::vk
