#include "gpu/vk/capabilities.hpp"

#include <fmt/core.h>

#include "shader/instructions.hpp"

namespace gpuc::vk {
namespace {

struct CapabilityRow {
  spv::Capability capability;
  std::string_view description;
  VkBool32 is_enabled;
};

// From the appendix of the Vulkan specification on its SPIR-V environment.
std::vector<CapabilityRow> capability_rows(const PhysicalDevice& device) {
  using enum spv::Capability;
  const Features& f = device.features;
  const VkPhysicalDeviceFeatures& core = f.core.features;
  const auto subgroups = [&](VkSubgroupFeatureFlags kind) -> VkBool32 {
    return (device.subgroup_operations & kind) != 0;
  };
  return {
      {Matrix, "matrices", VK_TRUE},
      {Shader, "shaders", VK_TRUE},
      {DeviceGroup, "device groups", VK_TRUE},
      {ImageQuery, "image queries", VK_TRUE},
      {Sampled1D, "1D textures", VK_TRUE},
      {Image1D, "1D images", VK_TRUE},
      {SampledBuffer, "texel buffers", VK_TRUE},
      {ImageBuffer, "texel buffers", VK_TRUE},
      {DerivativeControl, "derivatives", VK_TRUE},
      {StorageImageExtendedFormats, "extended image formats", VK_TRUE},
      {ImageGatherExtended, "gathers with offsets", core.shaderImageGatherExtended},
      {StorageImageReadWithoutFormat, "loads from images with no format", core.shaderStorageImageReadWithoutFormat},
      {StorageImageWriteWithoutFormat, "stores to images with no format", core.shaderStorageImageWriteWithoutFormat},
      {Float16, "f16 arithmetic", f.v12.shaderFloat16},
      {Float64, "f64 arithmetic", core.shaderFloat64},
      {Int8, "8-bit arithmetic", f.v12.shaderInt8},
      {Int16, "16-bit integers", core.shaderInt16},
      {Int64, "64-bit integers", core.shaderInt64},
      {Int64Atomics, "64-bit atomics", f.v12.shaderBufferInt64Atomics},
      {StorageBuffer8BitAccess, "8-bit elements in buffers", f.v12.storageBuffer8BitAccess},
      {UniformAndStorageBuffer8BitAccess, "8-bit uniforms", f.v12.uniformAndStorageBuffer8BitAccess},
      {StoragePushConstant8, "8-bit push constants", f.v12.storagePushConstant8},
      {StorageBuffer16BitAccess, "16-bit elements in buffers", f.v11.storageBuffer16BitAccess},
      {UniformAndStorageBuffer16BitAccess, "16-bit uniforms", f.v11.uniformAndStorageBuffer16BitAccess},
      {StoragePushConstant16, "16-bit push constants", f.v11.storagePushConstant16},
      {GroupNonUniform, "subgroups", subgroups(VK_SUBGROUP_FEATURE_BASIC_BIT)},
      {GroupNonUniformVote, "subgroup votes", subgroups(VK_SUBGROUP_FEATURE_VOTE_BIT)},
      {GroupNonUniformArithmetic, "subgroup arithmetic", subgroups(VK_SUBGROUP_FEATURE_ARITHMETIC_BIT)},
      {GroupNonUniformBallot, "subgroup ballots", subgroups(VK_SUBGROUP_FEATURE_BALLOT_BIT)},
      {GroupNonUniformShuffle, "subgroup shuffles", subgroups(VK_SUBGROUP_FEATURE_SHUFFLE_BIT)},
      {GroupNonUniformShuffleRelative, "relative shuffles", subgroups(VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT)},
      {GroupNonUniformClustered, "clustered subgroup operations", subgroups(VK_SUBGROUP_FEATURE_CLUSTERED_BIT)},
      {GroupNonUniformQuad, "quad operations, which derivatives need", subgroups(VK_SUBGROUP_FEATURE_QUAD_BIT)},
      {SubgroupBallotKHR, "ARB_shader_ballot", f.has(VK_EXT_SHADER_SUBGROUP_BALLOT_EXTENSION_NAME)},
      {SubgroupVoteKHR, "ARB_shader_group_vote", f.has(VK_EXT_SHADER_SUBGROUP_VOTE_EXTENSION_NAME)},
      {VulkanMemoryModel, "Vulkan memory model", f.v12.vulkanMemoryModel},
      {VulkanMemoryModelDeviceScope, "device scope in its memory model", f.v12.vulkanMemoryModelDeviceScope},
      {SignedZeroInfNanPreserve, "mode that keeps NaN", !device.widths_that_keep_nan.empty()},
      {AtomicFloat32AddEXT, "atomic addition of floats", f.float_atomics.shaderBufferFloat32AtomicAdd},
      {AtomicFloat64AddEXT, "atomic addition of doubles", f.float_atomics.shaderBufferFloat64AtomicAdd},
      {AtomicFloat16AddEXT, "atomic addition of f16", f.more_float_atomics.shaderBufferFloat16AtomicAdd},
      {AtomicFloat16MinMaxEXT, "atomic minimum of f16", f.more_float_atomics.shaderBufferFloat16AtomicMinMax},
      {AtomicFloat32MinMaxEXT, "atomic minimum of floats", f.more_float_atomics.shaderBufferFloat32AtomicMinMax},
      {AtomicFloat64MinMaxEXT, "atomic minimum of doubles", f.more_float_atomics.shaderBufferFloat64AtomicMinMax},
      {ShaderClockKHR, "shader clock", f.clock.shaderSubgroupClock},
      {DotProductKHR, "integer dot products", f.dot_products.shaderIntegerDotProduct},
      {DotProductInputAllKHR, "integer dot products", f.dot_products.shaderIntegerDotProduct},
      {DotProductInput4x8BitKHR, "integer dot products", f.dot_products.shaderIntegerDotProduct},
      {DotProductInput4x8BitPackedKHR, "integer dot products", f.dot_products.shaderIntegerDotProduct},
      {CooperativeMatrixNV, "NV_cooperative_matrix", f.nv_matrices.cooperativeMatrix},
// These go by number, since the SPIR-V headers may be older than Vulkan's.
#ifdef VK_KHR_cooperative_matrix
      {spv::Capability{6022}, "cooperative matrices", f.matrices.cooperativeMatrix},
#endif
#ifdef VK_KHR_shader_bfloat16
      {spv::Capability{5116}, "bf16", f.bfloat16.shaderBFloat16Type},
      {spv::Capability{5117}, "bf16 dot products", f.bfloat16.shaderBFloat16DotProduct},
      {spv::Capability{5118}, "bf16 cooperative matrices", f.bfloat16.shaderBFloat16CooperativeMatrix},
#endif
  };
}

}  // namespace

std::set<std::uint32_t> capabilities_of(const PhysicalDevice& device) {
  std::set<std::uint32_t> capabilities;
  for (const CapabilityRow& row : capability_rows(device)) {
    if (row.is_enabled) capabilities.insert(static_cast<std::uint32_t>(row.capability));
  }
  return capabilities;
}

std::string describe_capability(std::uint32_t capability) {
  for (const CapabilityRow& row : capability_rows({})) {
    if (row.capability == spv::Capability{capability}) return std::string(row.description);
  }
  return fmt::format("SPIR-V capability {} as gpuc opens it", capability);
}

}  // namespace gpuc::vk
