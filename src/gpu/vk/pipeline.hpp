#pragma once

#include <memory>

#include "gpu/kernel.hpp"
#include "gpu/vk/device.hpp"
#include "gpu/vk/specialization.hpp"
#include "shader/compiler.hpp"

namespace gpuc::vk {

/// The implementation of a Kernel. It keeps its source and options, so that variants can be compiled.
/// It does not change after build(), so threads may share it.
struct Pipeline {
  /// Raise this when build() gives the driver other words for the same shader.
  static constexpr std::uint64_t revision = 1;

  /// Checks the shader against the device's limits, and creates the Vulkan objects through the disk cache.
  void build(const Specialization& specialization, const DiskCache& cache, const Digest& key);

  std::shared_ptr<const Device> device;
  ShaderSource source;
  KernelOptions options;
  std::shared_ptr<const CompiledShader> shader;

  std::array<std::uint32_t, 3> workgroup_size{};
  Handle<VkDescriptorSetLayout, vkDestroyDescriptorSetLayout> set_layout;
  Handle<VkPipelineLayout, vkDestroyPipelineLayout> layout;
  Handle<VkPipeline, vkDestroyPipeline> handle;
};

inline VkDescriptorType descriptor_type(const BufferBinding& buffer) {
  return buffer.kind == BufferBinding::Kind::Uniform ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER
                                                     : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
}

/// In the order of ImageBinding::Kind.
constexpr std::array image_descriptor_types{VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
                                            VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, VK_DESCRIPTOR_TYPE_SAMPLER};

inline VkDescriptorType descriptor_type(const ImageBinding& image) {
  return image_descriptor_types.at(static_cast<std::size_t>(image.kind));
}

}  // namespace gpuc::vk
