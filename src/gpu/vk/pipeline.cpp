#include "gpu/vk/pipeline.hpp"

#include "base/checked.hpp"
#include "base/fail.hpp"
#include "base/limits.hpp"
#include "gpu/launch.hpp"
#include "gpu/vk/pipeline_cache.hpp"
#include "shader/array_sizes.hpp"
#include "shader/spirv_passes.hpp"

namespace gpuc::vk {
namespace {

void check_binding_counts(const Reflection& reflection, const Device& device) {
  const auto require = [](std::ptrdiff_t count, std::size_t most, std::string_view things) {
    if (std::cmp_greater(count, most)) fail("has {} {}; this device allows {}", count, things, most);
  };
  const auto images_of = [&](ImageBinding::Kind kind) {
    return std::ranges::count(reflection.images, kind, &ImageBinding::kind);
  };
  using enum ImageBinding::Kind;
  const VkPhysicalDeviceLimits& limits = device.physical().properties.limits;
  require(std::ssize(reflection.buffers), device.info().max_buffers, "buffers");
  require(std::ranges::count(reflection.buffers, BufferBinding::Kind::Uniform, &BufferBinding::kind),
          limits.maxPerStageDescriptorUniformBuffers, "uniform blocks");
  require(images_of(Storage), limits.maxPerStageDescriptorStorageImages, "storage images");
  require(images_of(Combined) + images_of(Sampled), limits.maxPerStageDescriptorSampledImages, "textures");
  require(images_of(Combined) + images_of(Sampler), limits.maxPerStageDescriptorSamplers, "samplers");
}

void check_limits(const Pipeline& pipeline, const Specialization& specialization) {
  const DeviceInfo& info = pipeline.device->info();
  const auto [x, y, z] = pipeline.workgroup_size;
  const auto [max_x, max_y, max_z] = info.limits.workgroup_size;
  const std::size_t invocations = checked_product(x, y, z);
  if (invocations == 0 || invocations > info.limits.invocations || x > max_x || y > max_y || z > max_z) {
    fail("the workgroup is {}x{}x{}; this device allows {}x{}x{}, and {} invocations in all", x, y, z, max_x, max_y,
         max_z, info.limits.invocations);
  }
  const Reflection& reflection = pipeline.shader->reflection;
  if (const std::string missing = missing_capability(info, reflection.capabilities); !missing.empty())
    fail("{} has no {}", info.name, missing);
  if (reflection.push_size > PushConstants::max_size) {
    fail("the push constants take {} bytes, and the limit is {}", reflection.push_size, PushConstants::max_size);
  }
  if (pipeline.options.robust) {
    std::map<std::uint32_t, std::uint32_t> constants;
    for (std::size_t i = 0; i < specialization.words.size(); ++i)
      constants[specialization.entries[i].constantID] = specialization.words[i];
    const auto [shared, local] = variable_sizes_of(pipeline.shader->spirv.words, constants);
    if (shared > info.limits.shared_memory)
      fail("has {} bytes of shared memory; this device allows {}", shared, info.limits.shared_memory);
    const std::size_t most_local = info.type == DeviceType::Software ? max_local_bytes_in_software : max_local_bytes;
    if (local > most_local)
      fail("has a local array of {} bytes, and the limit on this device is {}; use a buffer", local, most_local);
  }
  check_binding_counts(reflection, *pipeline.device);
  if (!pipeline.options.whole_subgroups) return;
  if (!pipeline.device->physical().features.subgroups.computeFullSubgroups)
    fail("this device cannot promise whole subgroups");
  if (x % info.subgroup_size != 0) fail("the workgroup is {} wide, not whole subgroups of {}", x, info.subgroup_size);
}

void create_layout(Pipeline& pipeline) {
  const Reflection& reflection = pipeline.shader->reflection;
  std::vector<VkDescriptorSetLayoutBinding> bindings;
  const auto add = [&](VkDescriptorType type) {
    bindings.push_back({narrow<std::uint32_t>(bindings.size()), type, 1, VK_SHADER_STAGE_COMPUTE_BIT});
  };
  for (const BufferBinding& buffer : reflection.buffers) add(descriptor_type(buffer));
  for (const ImageBinding& image : reflection.images) add(descriptor_type(image));
  const VkDescriptorSetLayoutCreateInfo set{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                            .bindingCount = narrow<std::uint32_t>(bindings.size()),
                                            .pBindings = bindings.data()};
  pipeline.set_layout = {pipeline.device->handle(), vkCreateDescriptorSetLayout, set, "create a pipeline"};

  const VkPushConstantRange push{VK_SHADER_STAGE_COMPUTE_BIT, 0, PushConstants::max_size};
  const VkPipelineLayoutCreateInfo layout{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                          .setLayoutCount = 1,
                                          .pSetLayouts = pipeline.set_layout.address(),
                                          .pushConstantRangeCount = reflection.push_size > 0 ? 1U : 0U,
                                          .pPushConstantRanges = &push};
  pipeline.layout = {pipeline.device->handle(), vkCreatePipelineLayout, layout, "create a pipeline"};
}

std::vector<std::uint32_t> words_for_driver(const Pipeline& pipeline) {
  const PhysicalDevice& device = pipeline.device->physical();
  std::vector<std::uint32_t> words = with_bindings_in_order(pipeline.shader->spirv.words, pipeline.shader->reflection);
  words = preserving_special_values(words, device.widths_that_keep_nan);
  if (pipeline.options.robust) words = with_clamped_indices(words);
  if (!device.features.has(VK_KHR_SHADER_NON_SEMANTIC_INFO_EXTENSION_NAME)) words = without_non_semantic(words);
  return words;
}

}  // namespace

void Pipeline::build(const Specialization& specialization, const DiskCache& cache, const Digest& key) {
  workgroup_size = specialization.workgroup_size;
  check_limits(*this, specialization);
  create_layout(*this);

  const Features& features = device->physical().features;
  const std::vector<std::uint32_t> words = words_for_driver(*this);
  const VkShaderModuleCreateInfo code{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                                      std::span(words).size_bytes(), words.data()};
  const Handle<VkShaderModule, vkDestroyShaderModule> module(device->handle(), vkCreateShaderModule, code,
                                                             "load a shader");
  const VkSpecializationInfo constants = specialization.info();
  // Without the flag that allows a varying size, subgroups have the device's reported size.
  const VkPipelineShaderStageCreateFlags full = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
  const auto behaviour = features.offers_strict_robustness
                             ? VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_ROBUST_BUFFER_ACCESS_2_EXT
                             : VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_ROBUST_BUFFER_ACCESS_EXT;
  const VkPipelineRobustnessCreateInfoEXT robustness{VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT, nullptr,
                                                     behaviour, behaviour};
  const VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .pNext = options.robust && features.robust_pipelines.pipelineRobustness ? &robustness : nullptr,
      .flags = VK_PIPELINE_CREATE_DISPATCH_BASE_BIT,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .flags = options.whole_subgroups ? full : 0,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .module = module.get(),
                .pName = "main",
                .pSpecializationInfo = &constants},
      .layout = layout.get(),
  };

  const PipelineCache driver_cache(*device, cache, key);
  VkPipeline created = VK_NULL_HANDLE;
  const VkResult result =
      vkCreateComputePipelines(device->handle(), driver_cache.handle(), 1, &info, nullptr, &created);
  if (result == VK_ERROR_UNKNOWN || result == VK_ERROR_INITIALIZATION_FAILED) fail("the driver could not compile it");
  check(result, "create a pipeline");
  handle = {device->handle(), created};
  driver_cache.save();
}

}  // namespace gpuc::vk
