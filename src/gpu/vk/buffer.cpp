#include "gpu/vk/buffer.hpp"

#include "base/checked.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"

namespace gpuc::vk {
namespace {

VkMappedMemoryRange whole(const Buffer& buffer) {
  return {VK_STRUCTURE_TYPE_MAPPED_MEMORY_RANGE, nullptr, buffer.allocation.get(), 0, VK_WHOLE_SIZE};
}

}  // namespace

// Vulkan orders memory types so that the first with the wanted properties is the best.
std::uint32_t choose_memory_type(const VkPhysicalDeviceMemoryProperties& properties, std::uint32_t allowed,
                                 Memory memory) {
  constexpr VkMemoryPropertyFlags visible = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT;
  constexpr VkMemoryPropertyFlags cached = visible | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
  using Preferences = std::vector<VkMemoryPropertyFlags>;
  const Preferences preferences = memory == Memory::Device
                                      ? Preferences{VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, 0}
                                      : Preferences{cached | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT, cached, visible};
  for (const VkMemoryPropertyFlags wanted : preferences) {
    for (std::uint32_t type = 0; type < properties.memoryTypeCount; ++type) {
      if ((allowed >> type & 1) && (properties.memoryTypes[type].propertyFlags & wanted) == wanted) return type;
    }
  }
  fail_device("the device has no memory that suits a buffer");
}

Buffer::Buffer(std::shared_ptr<const Device> owner, Memory where, std::size_t bytes)
    : device(std::move(owner)), memory(where), capacity(bytes) {
  const std::string action = "allocate " + format_size(bytes);
  VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                          .size = bytes,
                          .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  if (memory == Memory::Device) {
    info.usage |=
        VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT;
  }
  if (const auto families = device->queue_families(); families.size() > 1) {
    info.sharingMode = VK_SHARING_MODE_CONCURRENT;
    info.queueFamilyIndexCount = narrow<std::uint32_t>(families.size());
    info.pQueueFamilyIndices = families.data();
  }
  handle = {device->handle(), vkCreateBuffer, info, action};

  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(device->handle(), handle.get(), &needs);
  const VkPhysicalDeviceMemoryProperties& properties = device->physical().memory;
  const std::uint32_t type = choose_memory_type(properties, needs.memoryTypeBits, memory);
  const VkMemoryAllocateInfo request{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size, type};
  allocation = {device->handle(), vkAllocateMemory, request, action};
  check(vkBindBufferMemory(device->handle(), handle.get(), allocation.get(), 0), action);
  if (memory == Memory::Device) return;

  coherent = properties.memoryTypes[type].propertyFlags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  check(vkMapMemory(device->handle(), allocation.get(), 0, VK_WHOLE_SIZE, 0, reinterpret_cast<void**>(&mapped)),
        action);
}

void Buffer::flush() const {
  const VkMappedMemoryRange range = whole(*this);
  if (!coherent) check(vkFlushMappedMemoryRanges(device->handle(), 1, &range), "upload");
}

void Buffer::invalidate() const {
  const VkMappedMemoryRange range = whole(*this);
  if (!coherent) check(vkInvalidateMappedMemoryRanges(device->handle(), 1, &range), "download");
}

}  // namespace gpuc::vk
