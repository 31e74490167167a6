#pragma once

#include "gpu/texture.hpp"
#include "gpu/vk/buffer_pool.hpp"

namespace gpuc::vk {

/// The implementation of a Texture: an image with an allocation of its own, and a view of all of it.
struct ImageMemory : Resource {
  /// Throws if the device has no such image, and OutOfMemory if there is no room for it.
  ImageMemory(std::shared_ptr<const Device> owner, BufferPool& pool, const TextureLayout& wanted);

  VkExtent3D extent(std::uint32_t level) const;
  VkImageSubresourceLayers layers_of(std::uint32_t level) const {
    return {VK_IMAGE_ASPECT_COLOR_BIT, level, 0, layers};
  }
  VkImageSubresourceRange whole() const { return {VK_IMAGE_ASPECT_COLOR_BIT, 0, levels, 0, layers}; }

  std::shared_ptr<const Device> device;
  TextureLayout layout;
  std::uint32_t levels = 1;
  std::uint32_t layers = 1;
  bool can_filter = false;  ///< Linearly.
  std::optional<BufferPool::Reservation> reservation;
  Handle<VkDeviceMemory, vkFreeMemory> allocation;
  Handle<VkImage, vkDestroyImage> handle;
  Handle<VkImageView, vkDestroyImageView> view;
};

Handle<VkSampler, vkDestroySampler> create_sampler(const Device& device, const Sampler& sampler);

}  // namespace gpuc::vk
