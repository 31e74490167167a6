#include "image/pass_kernel.hpp"

#include <bit>
#include <set>

#include <fmt/core.h>

#include "base/text.hpp"

namespace gpuc::image {
namespace {

using Pair = std::array<std::uint32_t, 2>;

// The same as Pass in step.glsl.
struct PassConstants {
  Pair picture_size;
  Pair tile_origin;
  Pair tile_size;
  Pair input_origin;
  Pair kept_origin;
  std::uint32_t input_width;
  std::uint32_t kept_width;
  std::array<std::int32_t, 3> walk;
  std::uint32_t taps_at;
  std::uint32_t input_length;
};

Pair pair_of(const Size& size) { return {narrow<std::uint32_t>(size[X]), narrow<std::uint32_t>(size[Y])}; }

ShaderSource fuse(const Pass& pass) {
  std::vector<std::string> names;
  if (pass.filter) names.emplace_back(pass.filter->axis == X ? "filter_across" : "filter_down");
  std::set<std::string> included;
  std::string definitions;
  std::string calls;
  for (std::size_t i = 0; i < pass.steps.size(); ++i) {
    const Step::Shader& shader = pass.steps[i]->shader();
    if (included.insert(shader.source).second) definitions += shader.source;
    calls += fmt::format("  c = {}(c, table[{}]);\n", shader.function, i);
    names.push_back(shader.function);
  }
  return {
      "imgproc/" + (names.empty() ? "copy" : join(names, "+")),
      fmt::format("#version 460\n#extension GL_EXT_control_flow_attributes : require\n#include \"imgproc/step.glsl\"\n"
                  "{}vec4 apply_steps(vec4 c) {{\n{}  return c;\n}}\n#include \"imgproc/pass.glsl\"\n",
                  definitions, calls)};
}

Kernel compile(const Context& gpu, const Program& program, std::size_t index) {
  const Pass& pass = program.passes[index];
  // Down a turned source, a tall workgroup reads neighbouring bytes.
  const bool tall = index == 0 && program.view.transposed();
  KernelOptions options{.constants = {{"GROUP_WIDTH", tall ? 8U : 32U}, {"GROUP_HEIGHT", tall ? 16U : 4U}}};
  const auto describe = [&](const std::string& side, const PixelLayout& layout) {
    options.constants.push_back({side + "_CHANNELS", narrow<std::uint32_t>(layout.channels)});
    options.constants.push_back({side + "_BITS", static_cast<std::uint32_t>(layout.depth)});
  };
  if (pass.filter) {
    options.defines.push_back({"FILTER_AXIS", std::to_string(pass.filter->axis)});
  } else {
    describe("IN", program.input);
  }
  if (index + 1 == program.passes.size()) {
    options.defines.push_back({"LAST_PASS"});
    describe("OUT", program.output);
  }
  return gpu.compile(fuse(pass), options);
}

std::vector<std::uint32_t> table_of(const Pass& pass, std::uint32_t& taps_at) {
  std::vector<std::uint32_t> table(pass.steps.size());
  const auto add = [&](const std::vector<float>& values) {
    const auto start = narrow<std::uint32_t>(table.size());
    for (const float value : values) table.push_back(std::bit_cast<std::uint32_t>(value));
    return start;
  };
  for (std::size_t i = 0; i < pass.steps.size(); ++i) table[i] = add(pass.steps[i]->shader().parameters);
  if (!pass.filter) return table;
  const std::uint32_t weights_at = add(pass.filter->weights);
  taps_at = narrow<std::uint32_t>(table.size());
  for (const auto& [first, count, weights] : pass.filter->taps) {
    table.insert(table.end(), {std::bit_cast<std::uint32_t>(first), count, weights_at + weights});
  }
  return table;
}

}  // namespace

PassKernel::PassKernel(const Context& gpu, const Program& program, std::size_t index)
    : program_(program),
      index_(index),
      kernel_(compile(gpu, program, index)),
      table_(gpu.upload(table_of(program.passes[index], taps_at_))) {}

void PassKernel::dispatch(Batch& batch, const Part& input, const Part& kept, const Part& output) const {
  const Pass& pass = program_.passes[index_];
  const View::Walk walk = index_ == 0 ? program_.view.walk(output.rect, input.rect) : View::Walk{};
  const PassConstants push{
      .picture_size = pair_of(pass.size),
      .tile_origin = pair_of(output.rect.origin),
      .tile_size = pair_of(output.rect.size),
      .input_origin = pair_of(input.rect.origin),
      .kept_origin = pair_of(kept.rect.origin),
      .input_width = narrow<std::uint32_t>(input.rect.size[X]),
      .kept_width = narrow<std::uint32_t>(kept.rect.size[X]),
      .walk = {narrow<std::int32_t>(walk.first), narrow<std::int32_t>(walk.across), narrow<std::int32_t>(walk.down)},
      .taps_at = taps_at_,
      .input_length = narrow<std::uint32_t>(pass.filter ? pass.filter->input_length : 0),
  };
  const std::size_t pixels_per_thread = index_ + 1 == program_.passes.size() ? 4 : 1;
  const Extent threads(ceil_div(output.rect.size[X], pixels_per_thread), output.rect.size[Y]);
  batch.dispatch(kernel_, {table_, kept.tensor, input.tensor, output.tensor}, {.threads = threads, .push = push});
}

std::size_t PassKernel::table_bytes(const Program& program) {
  std::size_t words = 0;
  for (const Pass& pass : program.passes) {
    words += 64;  // Allocations are at least this large.
    for (const StepPointer& step : pass.steps) words += 1 + step->shader().parameters.size();
    if (pass.filter) words += pass.filter->weights.size() + 3 * pass.filter->taps.size();
  }
  return words * sizeof(std::uint32_t);
}

}  // namespace gpuc::image
