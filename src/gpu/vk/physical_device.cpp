#include "gpu/vk/physical_device.hpp"

#include <algorithm>
#include <optional>
#include <span>

#include <fmt/core.h>

#include "base/checked.hpp"
#include "gpu/vk/capabilities.hpp"

namespace gpuc::vk {
namespace {

constexpr const char* cooperative_matrix = "VK_KHR_cooperative_matrix";

DeviceType type_of(VkPhysicalDeviceType type) {
  if (type == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU) return DeviceType::Discrete;
  if (type == VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU) return DeviceType::Integrated;
  return type == VK_PHYSICAL_DEVICE_TYPE_CPU ? DeviceType::Software : DeviceType::Virtual;
}

DeviceLimits limits_of(const VkPhysicalDeviceLimits& limits, std::size_t max_allocation) {
  return {
      .buffer_range = round_down(std::min<std::size_t>(limits.maxStorageBufferRange, max_allocation), 256),
      .uniform_range = limits.maxUniformBufferRange,
      .offset_alignment = std::max(limits.minStorageBufferOffsetAlignment, limits.minUniformBufferOffsetAlignment),
      .workgroup_count = std::to_array(limits.maxComputeWorkGroupCount),
      .workgroup_size = std::to_array(limits.maxComputeWorkGroupSize),
      .invocations = limits.maxComputeWorkGroupInvocations,
      .shared_memory = limits.maxComputeSharedMemorySize,
      .push_constants = limits.maxPushConstantsSize,
  };
}

void read_properties(PhysicalDevice& device) {
  VkPhysicalDeviceVulkan11Properties v11{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES};
  VkPhysicalDeviceVulkan12Properties v12{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES, &v11};
  VkPhysicalDeviceProperties2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &v12};
  vkGetPhysicalDeviceProperties2(device.handle, &all);
  device.max_allocation = v11.maxMemoryAllocationSize;
  device.info.driver = fmt::format("{} {}", v12.driverName, v12.driverInfo);
  device.info.may_cut_loops = v12.driverID == VK_DRIVER_ID_MESA_LLVMPIPE;
  device.subgroup_operations = v11.subgroupSupportedOperations;
  if (v12.shaderSignedZeroInfNanPreserveFloat16) device.widths_that_keep_nan.insert(16);
  if (v12.shaderSignedZeroInfNanPreserveFloat32) device.widths_that_keep_nan.insert(32);
  if (v12.shaderSignedZeroInfNanPreserveFloat64) device.widths_that_keep_nan.insert(64);
  device.info.max_buffers = device.properties.limits.maxPerStageDescriptorStorageBuffers;
  device.info.subgroup_size = v11.subgroupSize;
  device.info.limits = limits_of(device.properties.limits, device.max_allocation);

  vkGetPhysicalDeviceMemoryProperties(device.handle, &device.memory);
  for (const VkMemoryHeap& heap : std::span(device.memory.memoryHeaps, device.memory.memoryHeapCount)) {
    if (heap.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT)
      device.info.memory = std::max<std::size_t>(device.info.memory, heap.size);
  }
}

bool find_queue(PhysicalDevice& device) {
  const auto families = enumerate<VkQueueFamilyProperties>([&](auto* count, VkQueueFamilyProperties* items) {
    vkGetPhysicalDeviceQueueFamilyProperties(device.handle, count, items);
  });
  const auto family = std::ranges::find_if(families, [](const auto& f) { return f.queueFlags & VK_QUEUE_COMPUTE_BIT; });
  if (family == families.end()) return false;
  device.queue_family = narrow<std::uint32_t>(family - families.begin());
  const auto transfer = std::ranges::find_if(families, [](const VkQueueFamilyProperties& candidate) {
    return (candidate.queueFlags & ~VkQueueFlags{VK_QUEUE_SPARSE_BINDING_BIT}) == VK_QUEUE_TRANSFER_BIT;
  });
  if (transfer != families.end()) device.transfer_family = narrow<std::uint32_t>(transfer - families.begin());
  device.timestamp_bits = family->timestampValidBits;
  device.info.timestamps = device.timestamp_bits > 0 && device.properties.limits.timestampPeriod > 0;
  return true;
}

// Only what shaders can use is turned on, since other features may cost speed. Robust access to buffers does, so it
// is for the whole device only if pipelines cannot ask for it singly. Only users' shaders have images.
Features useful_features(VkPhysicalDevice handle) {
  const auto available = enumerate<VkExtensionProperties>([&](auto* count, VkExtensionProperties* items) {
    vkEnumerateDeviceExtensionProperties(handle, nullptr, count, items);
  });
  Features offered;
  for (const char* name : {
           VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME,
           VK_EXT_ROBUSTNESS_2_EXTENSION_NAME,
           VK_EXT_IMAGE_ROBUSTNESS_EXTENSION_NAME,
           VK_KHR_ZERO_INITIALIZE_WORKGROUP_MEMORY_EXTENSION_NAME,
           VK_EXT_PIPELINE_ROBUSTNESS_EXTENSION_NAME,
           VK_KHR_SHADER_NON_SEMANTIC_INFO_EXTENSION_NAME,
           VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME,
           VK_EXT_SHADER_ATOMIC_FLOAT_2_EXTENSION_NAME,
           VK_EXT_SHADER_SUBGROUP_BALLOT_EXTENSION_NAME,
           VK_EXT_SHADER_SUBGROUP_VOTE_EXTENSION_NAME,
           VK_KHR_SHADER_CLOCK_EXTENSION_NAME,
           VK_KHR_SHADER_INTEGER_DOT_PRODUCT_EXTENSION_NAME,
           VK_NV_COOPERATIVE_MATRIX_EXTENSION_NAME,
           "VK_KHR_portability_subset",
#ifdef VK_KHR_cooperative_matrix
           cooperative_matrix,
#endif
#ifdef VK_KHR_shader_bfloat16
           VK_KHR_SHADER_BFLOAT16_EXTENSION_NAME,
#endif
       }) {
    const auto is_it = [&](const auto& extension) { return std::string_view(name) == extension.extensionName; };
    if (std::ranges::any_of(available, is_it)) offered.extensions.push_back(name);
  }
  vkGetPhysicalDeviceFeatures2(handle, offered.link());

  Features wanted = offered;
  const VkPhysicalDeviceFeatures& core = offered.core.features;
  wanted.core.features = {.shaderImageGatherExtended = core.shaderImageGatherExtended,
                          .shaderStorageImageExtendedFormats = core.shaderStorageImageExtendedFormats,
                          .shaderStorageImageReadWithoutFormat = core.shaderStorageImageReadWithoutFormat,
                          .shaderStorageImageWriteWithoutFormat = core.shaderStorageImageWriteWithoutFormat,
                          .shaderFloat64 = core.shaderFloat64,
                          .shaderInt64 = core.shaderInt64,
                          .shaderInt16 = core.shaderInt16};
  wanted.offers_strict_robustness = offered.robustness.robustBufferAccess2;
  wanted.core.features.robustBufferAccess = core.robustBufferAccess && !offered.robust_pipelines.pipelineRobustness;
  wanted.robustness = {
      .sType = offered.robustness.sType,
      .robustBufferAccess2 = wanted.offers_strict_robustness && wanted.core.features.robustBufferAccess,
      .robustImageAccess2 = offered.robustness.robustImageAccess2};
  wanted.v11 = {.sType = offered.v11.sType,
                .storageBuffer16BitAccess = offered.v11.storageBuffer16BitAccess,
                .uniformAndStorageBuffer16BitAccess = offered.v11.uniformAndStorageBuffer16BitAccess,
                .storagePushConstant16 = offered.v11.storagePushConstant16};
  wanted.v12 = {
      .sType = offered.v12.sType,
      .storageBuffer8BitAccess = offered.v12.storageBuffer8BitAccess,
      .uniformAndStorageBuffer8BitAccess = offered.v12.uniformAndStorageBuffer8BitAccess,
      .storagePushConstant8 = offered.v12.storagePushConstant8,
      .shaderBufferInt64Atomics = offered.v12.shaderBufferInt64Atomics,
      .shaderSharedInt64Atomics = offered.v12.shaderSharedInt64Atomics,
      .shaderFloat16 = offered.v12.shaderFloat16,
      .shaderInt8 = offered.v12.shaderInt8,
      .scalarBlockLayout = offered.v12.scalarBlockLayout,
      .shaderSubgroupExtendedTypes = offered.v12.shaderSubgroupExtendedTypes,
      .timelineSemaphore = offered.v12.timelineSemaphore,
      .vulkanMemoryModel = offered.v12.vulkanMemoryModel,
      .vulkanMemoryModelDeviceScope = offered.v12.vulkanMemoryModelDeviceScope,
  };
  wanted.nv_matrices.cooperativeMatrixRobustBufferAccess = VK_FALSE;
#ifdef VK_KHR_cooperative_matrix
  wanted.matrices.cooperativeMatrixRobustBufferAccess = VK_FALSE;
#endif
  return wanted;
}

#ifdef VK_KHR_cooperative_matrix
std::uint32_t least_subgroup_size(VkPhysicalDevice handle) {
  VkPhysicalDeviceSubgroupSizeControlProperties sizes{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES};
  VkPhysicalDeviceProperties2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &sizes};
  vkGetPhysicalDeviceProperties2(handle, &all);
  return sizes.minSubgroupSize;
}

// The operands' type, if this is a product that gpuc can use.
std::optional<DType> factor_type(const VkCooperativeMatrixPropertiesKHR& shape, const PhysicalDevice& device) {
  if (shape.scope != VK_SCOPE_SUBGROUP_KHR || shape.saturatingAccumulation) return std::nullopt;
  const auto is = [&](VkComponentTypeKHR factor, VkComponentTypeKHR total) {
    return shape.AType == factor && shape.BType == factor && shape.CType == total && shape.ResultType == total;
  };
  if (is(VK_COMPONENT_TYPE_FLOAT16_KHR, VK_COMPONENT_TYPE_FLOAT32_KHR)) return DType::F16;
  if (is(VK_COMPONENT_TYPE_SINT8_KHR, VK_COMPONENT_TYPE_SINT32_KHR) && device.info.int8) return DType::I8;
#ifdef VK_KHR_shader_bfloat16
  if (is(VK_COMPONENT_TYPE_BFLOAT16_KHR, VK_COMPONENT_TYPE_FLOAT32_KHR) &&
      device.features.bfloat16.shaderBFloat16CooperativeMatrix) {
    return DType::BF16;
  }
#endif
  return std::nullopt;
}
#endif

void find_tensor_cores([[maybe_unused]] VkInstance instance, PhysicalDevice& device) {
  DeviceInfo& info = device.info;
#ifdef VK_KHR_cooperative_matrix
  const Features& features = device.features;
  if (!features.matrices.cooperativeMatrix) {
    info.why_no_tensor_cores = fmt::format("the driver lacks {}", cooperative_matrix);
    return;
  }
  if (!info.fp16 || !features.v12.vulkanMemoryModel || !features.subgroups.computeFullSubgroups) {
    info.why_no_tensor_cores = "the driver lacks fp16, the Vulkan memory model or full subgroups";
    return;
  }
  if (has_slow_cooperative_matrices(info.vendor_id, least_subgroup_size(device.handle))) {
    info.why_no_tensor_cores = "before Xe2, Intel's cooperative matrices may be emulated, and slower than plain code";
    return;
  }
  const auto query = reinterpret_cast<PFN_vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR>(
      vkGetInstanceProcAddr(instance, "vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR"));
  const auto shapes = enumerate<VkCooperativeMatrixPropertiesKHR>(
      [&](auto* count, VkCooperativeMatrixPropertiesKHR* items) { query(device.handle, count, items); },
      {VK_STRUCTURE_TYPE_COOPERATIVE_MATRIX_PROPERTIES_KHR});
  for (const auto& shape : shapes) {
    const std::optional<DType> type = factor_type(shape, device);
    if (!type) continue;
    FragmentShape& largest = info.tensor_cores[*type];
    if (shape.MSize * shape.NSize * shape.KSize > largest.m * largest.n * largest.k) {
      largest = {shape.MSize, shape.NSize, shape.KSize};
    }
  }
  if (info.tensor_cores.contains(DType::F16)) return;
  info.tensor_cores.clear();
  info.why_no_tensor_cores = "the driver has no f16 product that sums in f32";
#else
  info.why_no_tensor_cores =
      fmt::format("gpuc was built with a Vulkan SDK (1.3.{}) that predates {}", VK_HEADER_VERSION, cooperative_matrix);
#endif
}

}  // namespace

VkPhysicalDeviceFeatures2* Features::link() {
  core.pNext = nullptr;
  chain(core, v11);
  chain(core, v12);
  if (has(VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME)) chain(core, subgroups);
  if (has(VK_EXT_ROBUSTNESS_2_EXTENSION_NAME)) chain(core, robustness);
  if (has(VK_EXT_IMAGE_ROBUSTNESS_EXTENSION_NAME)) chain(core, robust_images);
  if (has(VK_KHR_ZERO_INITIALIZE_WORKGROUP_MEMORY_EXTENSION_NAME)) chain(core, zeroed_shared_memory);
  if (has(VK_EXT_PIPELINE_ROBUSTNESS_EXTENSION_NAME)) chain(core, robust_pipelines);
  if (has(VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME)) chain(core, float_atomics);
  if (has(VK_EXT_SHADER_ATOMIC_FLOAT_2_EXTENSION_NAME)) chain(core, more_float_atomics);
  if (has(VK_KHR_SHADER_CLOCK_EXTENSION_NAME)) chain(core, clock);
  if (has(VK_KHR_SHADER_INTEGER_DOT_PRODUCT_EXTENSION_NAME)) chain(core, dot_products);
  if (has(VK_NV_COOPERATIVE_MATRIX_EXTENSION_NAME)) chain(core, nv_matrices);
#ifdef VK_KHR_cooperative_matrix
  if (has(cooperative_matrix)) chain(core, matrices);
#endif
#ifdef VK_KHR_shader_bfloat16
  if (has(VK_KHR_SHADER_BFLOAT16_EXTENSION_NAME)) chain(core, bfloat16);
#endif
  return &core;
}

bool Features::has(std::string_view extension) const { return std::ranges::count(extensions, extension) > 0; }

PhysicalDevice inspect(VkInstance instance, VkPhysicalDevice handle, std::size_t index) {
  PhysicalDevice device{.handle = handle};
  vkGetPhysicalDeviceProperties(handle, &device.properties);
  const std::uint32_t version = device.properties.apiVersion;
  DeviceInfo& info = device.info;
  info.index = index;
  info.name = device.properties.deviceName;
  info.type = type_of(device.properties.deviceType);
  info.vendor_id = device.properties.vendorID;
  info.api_version = fmt::format("{}.{}.{}", VK_API_VERSION_MAJOR(version), VK_API_VERSION_MINOR(version),
                                 VK_API_VERSION_PATCH(version));
  if (version < VK_API_VERSION_1_2) {
    info.why_unusable =
        fmt::format("its driver offers Vulkan {}, and gpuc needs 1.2; update the driver", info.api_version);
    return device;
  }
  read_properties(device);
  if (!find_queue(device)) info.why_unusable = "it has no compute queue";
  device.features = useful_features(handle);
  info.fp16 = device.features.v12.shaderFloat16 && device.features.v11.storageBuffer16BitAccess;
  info.fp64 = device.features.core.features.shaderFloat64;
  info.int8 = device.features.v12.shaderInt8 && device.features.v12.storageBuffer8BitAccess;
  info.int64 = device.features.core.features.shaderInt64;
  info.capabilities = capabilities_of(device);
  find_tensor_cores(instance, device);
  return device;
}

}  // namespace gpuc::vk
