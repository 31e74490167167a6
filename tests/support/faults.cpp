#include "support/faults.hpp"

#include <atomic>
#include <mutex>
#include <optional>
#include <utility>

#include <vulkan/vulkan_core.h>

namespace gpuc::test {
namespace {

std::mutex mutex;
std::optional<Fault::Kind> active;
std::size_t successes_left = 0;

std::atomic<std::size_t> callers = 0;

void count_caller() {
  thread_local bool is_counted = false;
  if (!std::exchange(is_counted, true)) ++callers;
}

bool should_fail(Fault::Kind kind) {
  const std::scoped_lock lock(mutex);
  if (active != kind) return false;
  if (successes_left == 0) return true;
  --successes_left;
  return false;
}

}  // namespace

Fault::Fault(Kind kind, std::size_t successes) {
  const std::scoped_lock lock(mutex);
  active = kind;
  successes_left = successes;
}

Fault::~Fault() {
  const std::scoped_lock lock(mutex);
  active.reset();
}

std::size_t threads_seen_by_driver() { return callers; }

// The linker's --wrap sends the product's calls to __wrap_NAME, and gives the driver's function as __real_NAME.
decltype(vkQueueSubmit) real_submit asm("__real_vkQueueSubmit");
decltype(vkQueueSubmit) submit asm("__wrap_vkQueueSubmit");
decltype(vkWaitSemaphores) real_wait asm("__real_vkWaitSemaphores");
decltype(vkWaitSemaphores) await asm("__wrap_vkWaitSemaphores");
decltype(vkAllocateMemory) real_allocate asm("__real_vkAllocateMemory");
decltype(vkAllocateMemory) allocate asm("__wrap_vkAllocateMemory");
decltype(vkCmdPipelineBarrier) real_barrier asm("__real_vkCmdPipelineBarrier");
decltype(vkCmdPipelineBarrier) barrier asm("__wrap_vkCmdPipelineBarrier");

VkResult submit(VkQueue queue, std::uint32_t count, const VkSubmitInfo* work, VkFence fence) {
  count_caller();
  return should_fail(Fault::Kind::LostDevice) ? VK_ERROR_DEVICE_LOST : real_submit(queue, count, work, fence);
}

VkResult await(VkDevice device, const VkSemaphoreWaitInfo* semaphores, std::uint64_t timeout) {
  count_caller();
  const VkResult result = real_wait(device, semaphores, timeout);
  return should_fail(Fault::Kind::LostWhileWaiting) ? VK_ERROR_DEVICE_LOST : result;
}

VkResult allocate(VkDevice device, const VkMemoryAllocateInfo* request, const VkAllocationCallbacks* callbacks,
                  VkDeviceMemory* memory) {
  return should_fail(Fault::Kind::NoDeviceMemory) ? VK_ERROR_OUT_OF_DEVICE_MEMORY
                                                  : real_allocate(device, request, callbacks, memory);
}

void barrier(VkCommandBuffer commands, VkPipelineStageFlags from, VkPipelineStageFlags to, VkDependencyFlags flags,
             std::uint32_t global_count, const VkMemoryBarrier* globals, std::uint32_t buffer_count,
             const VkBufferMemoryBarrier* buffers, std::uint32_t image_count, const VkImageMemoryBarrier* images) {
  if (should_fail(Fault::Kind::NoBarriers)) return;
  real_barrier(commands, from, to, flags, global_count, globals, buffer_count, buffers, image_count, images);
}

}  // namespace gpuc::test
