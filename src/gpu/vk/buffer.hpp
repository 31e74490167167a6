#pragma once

#include <memory>

#include "gpu/vk/device.hpp"

namespace gpuc::vk {

enum class Memory {
  Device,  ///< Where kernels work.
  Host,    ///< Mapped, and cached if possible: reading uncached memory back is many times slower.
};

/// The index of the best memory type among those in the bit mask `allowed`.
std::uint32_t choose_memory_type(const VkPhysicalDeviceMemoryProperties& properties, std::uint32_t allowed,
                                 Memory memory);

/// What commands read and write: a buffer or an image.
struct Resource {};

/// A buffer with an allocation of its own.
struct Buffer : Resource {
  Buffer(std::shared_ptr<const Device> owner, Memory where, std::size_t bytes);

  /// Where host memory is not coherent, these pass the host's writes to the device, and the device's to the host.
  void flush() const;
  void invalidate() const;

  std::shared_ptr<const Device> device;
  Memory memory;
  std::size_t capacity;
  Handle<VkDeviceMemory, vkFreeMemory> allocation;
  Handle<VkBuffer, vkDestroyBuffer> handle;
  std::uint8_t* mapped = nullptr;
  bool coherent = true;
};

}  // namespace gpuc::vk
