#include "gpu/vk/image.hpp"

#include <bit>

#include "base/checked.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"

namespace gpuc::vk {
namespace {

VkFormat vulkan_format_of(const TexelFormat& format) {
  using enum TexelFormat::Encoding;
  struct Family {
    DType dtype;
    TexelFormat::Encoding encoding;
    std::array<VkFormat, 3> formats;  ///< With 1, 2 and 4 channels.
  };
  constexpr std::array<Family, 13> families{{
      {DType::F32, Plain, {VK_FORMAT_R32_SFLOAT, VK_FORMAT_R32G32_SFLOAT, VK_FORMAT_R32G32B32A32_SFLOAT}},
      {DType::F16, Plain, {VK_FORMAT_R16_SFLOAT, VK_FORMAT_R16G16_SFLOAT, VK_FORMAT_R16G16B16A16_SFLOAT}},
      {DType::U8, Normalised, {VK_FORMAT_R8_UNORM, VK_FORMAT_R8G8_UNORM, VK_FORMAT_R8G8B8A8_UNORM}},
      {DType::U8, Srgb, {VK_FORMAT_R8_SRGB, VK_FORMAT_R8G8_SRGB, VK_FORMAT_R8G8B8A8_SRGB}},
      {DType::U16, Normalised, {VK_FORMAT_R16_UNORM, VK_FORMAT_R16G16_UNORM, VK_FORMAT_R16G16B16A16_UNORM}},
      {DType::I8, Normalised, {VK_FORMAT_R8_SNORM, VK_FORMAT_R8G8_SNORM, VK_FORMAT_R8G8B8A8_SNORM}},
      {DType::I16, Normalised, {VK_FORMAT_R16_SNORM, VK_FORMAT_R16G16_SNORM, VK_FORMAT_R16G16B16A16_SNORM}},
      {DType::U8, Plain, {VK_FORMAT_R8_UINT, VK_FORMAT_R8G8_UINT, VK_FORMAT_R8G8B8A8_UINT}},
      {DType::U16, Plain, {VK_FORMAT_R16_UINT, VK_FORMAT_R16G16_UINT, VK_FORMAT_R16G16B16A16_UINT}},
      {DType::U32, Plain, {VK_FORMAT_R32_UINT, VK_FORMAT_R32G32_UINT, VK_FORMAT_R32G32B32A32_UINT}},
      {DType::I8, Plain, {VK_FORMAT_R8_SINT, VK_FORMAT_R8G8_SINT, VK_FORMAT_R8G8B8A8_SINT}},
      {DType::I16, Plain, {VK_FORMAT_R16_SINT, VK_FORMAT_R16G16_SINT, VK_FORMAT_R16G16B16A16_SINT}},
      {DType::I32, Plain, {VK_FORMAT_R32_SINT, VK_FORMAT_R32G32_SINT, VK_FORMAT_R32G32B32A32_SINT}},
  }};
  const bool has_usual_channels = format.channels == 1 || format.channels == 2 || format.channels == 4;
  for (const Family& family : families) {
    if (has_usual_channels && family.dtype == format.dtype && family.encoding == format.encoding)
      return family.formats.at(format.channels / 2);
  }
  fail("an image cannot be {}", format.name());
}

struct ImageTypes {
  VkImageType image;
  VkImageViewType view;
};

ImageTypes image_types_of(TextureKind kind) {
  if (kind == TextureKind::OneD) return {VK_IMAGE_TYPE_1D, VK_IMAGE_VIEW_TYPE_1D};
  if (kind == TextureKind::ThreeD) return {VK_IMAGE_TYPE_3D, VK_IMAGE_VIEW_TYPE_3D};
  if (kind == TextureKind::Layers) return {VK_IMAGE_TYPE_2D, VK_IMAGE_VIEW_TYPE_2D_ARRAY};
  return {VK_IMAGE_TYPE_2D, kind == TextureKind::Cube ? VK_IMAGE_VIEW_TYPE_CUBE : VK_IMAGE_VIEW_TYPE_2D};
}

void require_support(const Device& device, const VkImageCreateInfo& info, const TextureLayout& layout) {
  VkImageFormatProperties most{};
  if (vkGetPhysicalDeviceImageFormatProperties(device.physical().handle, info.format, info.imageType, info.tiling,
                                               info.usage, info.flags, &most) != VK_SUCCESS) {
    fail_device("{} has no such {} in {}", device.info().name, layout.is_storage ? "storage image" : "texture",
                layout.format.name());
  }
  std::size_t most_depth = 1;
  if (layout.kind == TextureKind::ThreeD) most_depth = most.maxExtent.depth;
  if (layout.kind == TextureKind::Layers || layout.kind == TextureKind::Cube) most_depth = most.maxArrayLayers;
  if (layout.width > most.maxExtent.width || layout.height > most.maxExtent.height || layout.depth > most_depth) {
    fail("an image of {}x{}x{} is too large; this device allows {}x{}x{}", layout.width, layout.height, layout.depth,
         most.maxExtent.width, most.maxExtent.height, most_depth);
  }
  if (layout.size_bytes() == 0) fail("an image cannot be empty");
  if (layout.kind == TextureKind::Cube && (layout.width != layout.height || layout.depth != 6))
    fail("a cube is six square faces, not {} of {}x{}", layout.depth, layout.width, layout.height);
  if (const std::size_t largest = std::min(most.maxResourceSize, device.physical().max_allocation);
      layout.size_bytes() > largest) {
    fail("an image of {} is too large; this device allows {}", format_size(layout.size_bytes()), format_size(largest));
  }
}

}  // namespace

ImageMemory::ImageMemory(std::shared_ptr<const Device> owner, BufferPool& pool, const TextureLayout& wanted)
    : device(std::move(owner)), layout(wanted) {
  const ImageTypes types = image_types_of(layout.kind);
  VkImageCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
      .flags = layout.kind == TextureKind::Cube ? VkImageCreateFlags{VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT} : 0,
      .imageType = types.image,
      .format = vulkan_format_of(layout.format),
      .samples = VK_SAMPLE_COUNT_1_BIT,
      .tiling = VK_IMAGE_TILING_OPTIMAL,
      .usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
  if (layout.is_storage) info.usage |= VK_IMAGE_USAGE_STORAGE_BIT;
  require_support(*device, info, layout);

  VkFormatProperties abilities{};
  vkGetPhysicalDeviceFormatProperties(device->physical().handle, info.format, &abilities);
  const auto can = [&](VkFormatFeatureFlags flags) { return (abilities.optimalTilingFeatures & flags) == flags; };
  can_filter = can(VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT);
  if (layout.has_mipmaps && !(can_filter && can(VK_FORMAT_FEATURE_BLIT_SRC_BIT | VK_FORMAT_FEATURE_BLIT_DST_BIT)))
    fail_device("{} cannot make mipmaps in {}", device->info().name, layout.format.name());

  info.extent = extent(0);
  if (layout.has_mipmaps) levels = std::bit_width(std::max({info.extent.width, info.extent.height, info.extent.depth}));
  if (layout.kind != TextureKind::ThreeD) layers = narrow<std::uint32_t>(layout.depth);
  info.mipLevels = levels;
  info.arrayLayers = layers;

  const std::string action = "allocate an image of " + format_size(layout.size_bytes());
  reservation.emplace(pool, layout.size_bytes() + (layout.has_mipmaps ? layout.size_bytes() / 3 : 0));
  handle = {device->handle(), vkCreateImage, info, action};
  VkMemoryRequirements needs;
  vkGetImageMemoryRequirements(device->handle(), handle.get(), &needs);
  const std::uint32_t type = choose_memory_type(device->physical().memory, needs.memoryTypeBits, Memory::Device);
  const VkMemoryAllocateInfo request{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size, type};
  allocation = {device->handle(), vkAllocateMemory, request, action};
  check(vkBindImageMemory(device->handle(), handle.get(), allocation.get(), 0), action);

  const VkImageViewCreateInfo view_info{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                        .image = handle.get(),
                                        .viewType = types.view,
                                        .format = info.format,
                                        .subresourceRange = whole()};
  view = {device->handle(), vkCreateImageView, view_info, action};
}

VkExtent3D ImageMemory::extent(std::uint32_t level) const {
  const auto at_level = [&](std::size_t size) { return std::max(narrow<std::uint32_t>(size) >> level, 1U); };
  return {at_level(layout.width), at_level(layout.height),
          layout.kind == TextureKind::ThreeD ? at_level(layout.depth) : 1};
}

Handle<VkSampler, vkDestroySampler> create_sampler(const Device& device, const Sampler& sampler) {
  const VkFilter filter = sampler.filter == Sampler::Filter::Nearest ? VK_FILTER_NEAREST : VK_FILTER_LINEAR;
  const bool uses_mipmaps = sampler.filter == Sampler::Filter::Mipmap;
  VkSamplerAddressMode wrap = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE;
  if (sampler.wrap == Sampler::Wrap::Repeat) wrap = VK_SAMPLER_ADDRESS_MODE_REPEAT;
  if (sampler.wrap == Sampler::Wrap::Mirror) wrap = VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT;
  const VkSamplerCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
      .magFilter = filter,
      .minFilter = filter,
      .mipmapMode = uses_mipmaps ? VK_SAMPLER_MIPMAP_MODE_LINEAR : VK_SAMPLER_MIPMAP_MODE_NEAREST,
      .addressModeU = wrap,
      .addressModeV = wrap,
      .addressModeW = wrap,
      .maxLod = uses_mipmaps ? VK_LOD_CLAMP_NONE : 0};
  return {device.handle(), vkCreateSampler, info, "create a sampler"};
}

}  // namespace gpuc::vk
