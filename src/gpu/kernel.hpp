#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "shader/glsl.hpp"
#include "shader/reflection.hpp"

namespace gpuc {
namespace vk {
struct Pipeline;
}

/// A value for a specialisation constant, by its name in the shader or its id in decimal.
/// The type must be the one declared there.
struct Constant {
  std::string name;
  std::variant<bool, std::int32_t, std::uint32_t, float> value;
};

struct KernelOptions {
  std::vector<Define> defines;
  std::vector<Constant> constants;
  /// Guarantees that every subgroup is full and of DeviceInfo::subgroup_size. Cooperative matrices need this.
  bool whole_subgroups = false;
  /// For a user's kernel: keeps accesses within their buffers and arrays. On most devices, a stray write to a buffer is
  /// then dropped and a stray read gives zero. Other indices are clamped.
  bool robust = false;
};

/// All that a kernel is compiled from.
struct KernelRequest {
  ShaderSource source;
  KernelOptions options = {};
};

/// A compute shader, ready to run on one Context. Cheap to copy. Buffers are bound when it is dispatched.
class Kernel {
 public:
  const std::string& name() const;
  const Reflection& reflection() const;
  std::array<std::uint32_t, 3> workgroup_size() const;
  bool operator==(const Kernel&) const = default;

 private:
  friend class Batch;
  friend class Context;

  explicit Kernel(std::shared_ptr<const vk::Pipeline> pipeline) : pipeline_(std::move(pipeline)) {}

  std::shared_ptr<const vk::Pipeline> pipeline_;
};

}  // namespace gpuc
