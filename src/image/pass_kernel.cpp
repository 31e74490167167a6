#include "image/pass_kernel.hpp"

#include <set>

#include <fmt/core.h>

#include "base/text.hpp"

namespace gpuc::image {
namespace {

bool is_last(const Program& program, std::size_t pass) { return pass + 1 == program.passes.size(); }

// Down a turned source, a tall workgroup reads neighbouring bytes.
Size workgroup_shape(const Program& program, std::size_t pass) {
  // Down a column, a filter across has the same weights.
  const std::optional<Filter>& filter = program.passes[pass].filter;
  if (filter && filter->axis == X) return {16, 8};
  return pass == 0 && program.view.transposed() ? Size{8, 16} : Size{32, 4};
}

ShaderSource fuse(const Pass& pass) {
  std::vector<std::string> names;
  if (pass.filter) names.emplace_back(pass.filter->axis == X ? "filter_across" : "filter_down");
  std::set<std::string> included;
  std::string definitions;
  std::string calls;
  if (pass.gather) {
    names.push_back(pass.gather->shader().function);
    definitions = pass.gather->shader().source;
  }
  for (std::size_t i = 0; i < pass.steps.size(); ++i) {
    const Step::Shader& shader = pass.steps[i]->shader();
    if (included.insert(shader.source).second) definitions += shader.source;
    calls += fmt::format("  c = {}(c, table[pass.steps_at + {}]);\n", shader.function, i);
    names.push_back(shader.function);
  }
  return {
      "imgproc/" + (names.empty() ? "copy" : join(names, "+")),
      fmt::format("#version 460\n#extension GL_EXT_control_flow_attributes : require\n#include \"imgproc/step.glsl\"\n"
                  "{}vec4 apply_steps(vec4 c) {{\n{}  return c;\n}}\n#include \"imgproc/pass.glsl\"\n",
                  definitions, calls)};
}

}  // namespace

KernelRequest pass_kernel(const Program& program, std::size_t pass) {
  const Size group = workgroup_shape(program, pass);
  KernelOptions options{.constants = {{"GROUP_WIDTH", narrow<std::uint32_t>(group[X])},
                                      {"GROUP_HEIGHT", narrow<std::uint32_t>(group[Y])}}};
  const auto describe = [&](const std::string& side, const PixelLayout& layout) {
    options.constants.push_back({side + "_CHANNELS", narrow<std::uint32_t>(layout.channels)});
    options.constants.push_back({side + "_BITS", static_cast<std::uint32_t>(layout.depth)});
  };
  if (const std::optional<Filter>& filter = program.passes[pass].filter) {
    options.defines.push_back({"FILTER_AXIS", std::to_string(filter->axis)});
  } else if (const GatherPointer& gather = program.passes[pass].gather) {
    options.defines.push_back({"GATHER", gather->shader().function});
  } else {
    describe("IN", program.input);
  }
  if (is_last(program, pass)) {
    options.defines.push_back({"LAST_PASS"});
    describe("OUT", program.output);
  }
  return {fuse(program.passes[pass]), options};
}

Digest kernel_key(const Program& program, std::size_t pass) {
  const auto code_of = [](const PixelLayout& layout) { return layout.channels + 8 * layout.sample_bytes(); };
  const std::optional<Filter>& filter = program.passes[pass].filter;
  const std::size_t input = filter ? std::size_t{filter->axis} : pass == 0 ? code_of(program.input) : 0;
  const std::array<std::size_t, 3> form{workgroup_shape(program, pass)[X], input,
                                        is_last(program, pass) ? code_of(program.output) : 0};
  Digest key = digest_of(bytes_of_value(form));
  if (const GatherPointer& gather = program.passes[pass].gather) key.add(gather->shader().function);
  for (const StepPointer& step : program.passes[pass].steps)
    key.add(step->shader().function).add(step->shader().source);
  return key;
}

// In the last pass an invocation makes four pixels.
Size workgroups_for(const Program& program, std::size_t pass, const Size& tile) {
  const Size group = workgroup_shape(program, pass);
  return {ceil_div(tile[X], group[X] * (is_last(program, pass) ? 4 : 1)), ceil_div(tile[Y], group[Y])};
}

}  // namespace gpuc::image
