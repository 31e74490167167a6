#include "gpu/vk/grid.hpp"

#include <algorithm>
#include <limits>

#include "base/checked.hpp"
#include "base/fail.hpp"

namespace gpuc::vk {
namespace {

// Macros over GLSL's built-in variables undo the fold inside the shader. A macro does not expand within itself, so the
// right-hand side of gl_WorkGroupID means the real variable.
std::vector<Define> unfolding_macros(const Extent& groups, const Pipeline& pipeline, std::size_t axis,
                                     std::size_t stride) {
  const auto [x, y, z] = pipeline.workgroup_size;
  std::vector<Define> defines{
      {"gl_WorkGroupID", fmt::format("uvec3(gl_WorkGroupID.xy + gl_WorkGroupID.z * uvec2({}u, {}u), 0u)",
                                     axis == 0 ? stride : 0, axis == 1 ? stride : 0)},
      {"gl_GlobalInvocationID", fmt::format("(gl_WorkGroupID * uvec3({}u, {}u, {}u) + gl_LocalInvocationID)", x, y, z)},
  };
  if (pipeline.shader->reflection.reads_workgroup_count) {
    defines.push_back({"gl_NumWorkGroups", fmt::format("uvec3({}u, {}u, 1u)", groups.axes[0], groups.axes[1])});
  }
  return defines;
}

}  // namespace

Grid plan_grid(const Extent& groups, const Pipeline& pipeline, const DeviceLimits& limits) {
  const auto& wanted = groups.axes;
  const auto& most = limits.workgroup_count;
  if (std::ranges::count(wanted, 0U) > 0) return {};

  std::array<std::uint32_t, 3> count{};
  for (std::size_t axis = 0; axis < count.size(); ++axis) {
    if (wanted.at(axis) > std::numeric_limits<std::uint32_t>::max() / pipeline.workgroup_size.at(axis)) {
      fail("a grid has fewer than 2^32 invocations along each axis; dispatch it in slices");
    }
    count.at(axis) = narrow<std::uint32_t>(wanted.at(axis));
  }
  if (count[0] <= most[0] && count[1] <= most[1] && count[2] <= most[2]) return {.parts = {{0, count}}};

  const std::size_t axis = count[0] > most[0] ? 0 : 1;
  const std::uint32_t stride = most.at(axis);
  const std::uint32_t layers = count.at(axis) / stride;
  const bool has_macros = pipeline.source.language == ShaderSource::Language::Glsl;
  if (!has_macros || count[2] > 1 || count.at(1 - axis) > most.at(1 - axis) || layers >= most[2]) {
    fail("a grid of {}x{}x{} workgroups is too large; this device allows {}x{}x{}", count[0], count[1], count[2],
         most[0], most[1], most[2]);
  }
  GridPart whole{0, {count[0], count[1], layers}};
  GridPart rest{layers, count};
  whole.count.at(axis) = stride;
  rest.count.at(axis) %= stride;
  Grid grid{{whole}, unfolding_macros(groups, pipeline, axis, stride)};
  if (rest.count.at(axis) > 0) grid.parts.push_back(rest);
  return grid;
}

}  // namespace gpuc::vk
