#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/dtype.hpp"

namespace gpuc {

/// Best first.
enum class DeviceType { Discrete, Integrated, Virtual, Software };

std::string_view name_of(DeviceType type);

/// The defaults are the least that Vulkan promises.
struct DeviceLimits {
  std::size_t buffer_range = std::size_t{1} << 27;  ///< Bytes that one binding can cover.
  std::size_t uniform_range = 16384;
  std::size_t offset_alignment = 256;  ///< A bound slice starts at a multiple of this.
  std::array<std::uint32_t, 3> workgroup_count{65535, 65535, 65535};
  std::array<std::uint32_t, 3> workgroup_size{128, 128, 64};
  std::uint32_t invocations = 128;  ///< In one workgroup.
  std::uint32_t shared_memory = 16384;
  std::uint32_t push_constants = 128;
};

/// Some lavapipe versions silently end loops after this many iterations, counted over a whole invocation. Every
/// built-in kernel stays below it, on every device.
constexpr std::size_t max_loop_iterations = 65535;

/// A cooperative-matrix product, m x k by k x n, summed in 32 bits.
struct FragmentShape {
  std::uint32_t m = 0;
  std::uint32_t n = 0;
  std::uint32_t k = 0;
};

struct DeviceInfo {
  static constexpr std::uint32_t nvidia = 0x10de;
  static constexpr std::uint32_t intel = 0x8086;

  std::size_t index = 0;
  std::string name;
  DeviceType type = DeviceType::Software;
  std::uint32_t vendor_id = 0;
  std::string driver;
  std::string api_version;
  std::size_t memory = 0;
  std::size_t max_buffers = 0;  ///< That one kernel may bind.
  std::uint32_t subgroup_size = 0;
  bool fp16 = false;
  bool fp64 = false;
  bool int8 = false;
  bool int64 = false;
  bool timestamps = false;                      ///< Without them, device time is taken on the host's clock.
  bool may_cut_loops = false;                   ///< See LoopCheck.
  std::map<DType, FragmentShape> tensor_cores;  ///< By the operands' type. If there are any, F16 is among them.
  std::string why_no_tensor_cores;
  std::set<std::uint32_t> capabilities;  ///< Those of SPIR-V that its kernels may use, by their numbers.
  std::string why_unusable;              ///< Empty if gpuc can open it.
  DeviceLimits limits;
};

/// Intel's drivers offer cooperative matrices on cards that only emulate them. Xe2, which has the hardware, is the
/// first whose subgroups cannot be narrower than 16.
constexpr bool has_slow_cooperative_matrices(std::uint32_t vendor_id, std::uint32_t least_subgroup_size) {
  return vendor_id == DeviceInfo::intel && least_subgroup_size < 16;
}

/// Such as "f64 arithmetic": the first of a kernel's capabilities that the device lacks. Empty if it has them all.
std::string missing_capability(const DeviceInfo& device, std::span<const std::uint32_t> capabilities);

/// Every Vulkan device, in the loader's order. Empty when there is no driver.
std::vector<DeviceInfo> list_devices();

}  // namespace gpuc
