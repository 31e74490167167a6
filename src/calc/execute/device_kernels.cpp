#include "calc/execute/device_kernels.hpp"

#include <bit>

#include "calc/execute/glsl.hpp"
#include "calc/execute/ranks.hpp"

namespace gpuc::calc {
namespace {

// The same as GROUP_SIZE in the shaders.
constexpr std::size_t group_size = 128;

template <class... Sizes>
std::array<std::uint32_t, sizeof...(Sizes)> words(Sizes... sizes) {
  return {narrow<std::uint32_t>(sizes)...};
}

Define number(const std::string& name, std::size_t value) { return {name, std::to_string(value)}; }

void add_combiner(DeviceKernel& kernel, Combiner combiner, bool skips_missing) {
  kernel.defines.push_back({combiner == Combiner::Sum   ? "SUMS"
                            : combiner == Combiner::Min ? "FINDS_MIN"
                                                        : "FINDS_MAX"});
  if (skips_missing) kernel.defines.push_back({"SKIPS_MISSING"});
}

// Describes each kind of Task. An unrolled kernel repeats its prologue many times, so only a short one is unrolled.
// That changes no result.
struct Describer {
  DeviceKernel operator()(const Store& /*store*/) const {
    return {.shader = "cells", .launch = launch_by_quads(domain.shape), .defines = {{"STORES"}}, .by_quads = true};
  }

  DeviceKernel operator()(const Reduction& reduction) const {
    const Lanes lanes(domain.shape, reduction.axis, 1);
    const std::size_t blocks = ceil_div(lanes.length, reduction.block);
    const std::size_t results = lanes.count() * blocks;
    DeviceKernel kernel{"reduce",
                        {.groups = ceil_div(results, group_size / reduction.lanes),
                         .push = words(results, lanes.length, lanes.inner, reduction.block, blocks)},
                        {number("LANES", reduction.lanes), number("BATCH", unrolls ? 8 : 1)}};
    add_combiner(kernel, reduction.combiner, reduction.skips_missing);
    if (reduction.gives_index) kernel.defines.push_back({"GIVES_INDEX"});
    return kernel;
  }

  DeviceKernel operator()(const Percentile& percentile) const {
    constexpr std::size_t most_in_registers = 64;
    constexpr std::size_t most_kept = 512;
    const Lanes lanes(domain.shape, percentile.first_axis, percentile.axis_count);
    const bool is_unrolled = unrolls && lanes.length <= most_in_registers;
    DeviceKernel kernel{
        "percentile",
        {.threads = lanes.count(),
         .push = words(lanes.count(), lanes.length, lanes.inner, lanes.count() / percentile.percents.size())},
        {number("CAPACITY", is_unrolled ? round_up(lanes.length, 8) : std::bit_ceil(lanes.length))}};
    if (is_unrolled) kernel.defines.push_back({"UNROLLED"});
    if (lanes.length > most_kept) kernel.defines.push_back({"RELOADS"});
    if (percentile.skips_missing) kernel.defines.push_back({"SKIPS_MISSING"});
    if (percentile.is_median) kernel.defines.push_back({"IS_MEDIAN"});
    std::vector<std::uint32_t> ranks;
    for (const double percent : percentile.percents) {
      for (std::size_t count = 1; count <= lanes.length; ++count) {
        const Rank rank = Rank::of(percent, count);
        append_constant(ranks, {rank.weight}, domain.fused->result().type);
        ranks.back() = narrow<std::uint32_t>(rank.below);
      }
    }
    kernel.settings = to_bytes(bytes_of(std::span(ranks)));
    return kernel;
  }

  DeviceKernel operator()(const Softmax& /*softmax*/) const {
    const std::size_t length = domain.shape.back();
    const std::size_t rows = element_count(domain.shape) / length;
    const auto widest = std::min<std::size_t>({512, device.limits.invocations, device.limits.workgroup_size[0]});
    const std::size_t lanes = std::min(std::bit_ceil(ceil_div(length, 16)), std::bit_floor(widest));
    const std::size_t invocations = std::max(lanes, group_size);
    DeviceKernel kernel{
        "softmax",
        {.groups = ceil_div(rows, invocations / lanes), .push = words(rows, length)},
        {number("INVOCATIONS", invocations), number("LANES", lanes), number("SHARE", ceil_div(length, lanes))}};
    if (length % lanes == 0) kernel.defines.push_back({"SHARES_EVENLY"});
    if (unrolls && device.type != DeviceType::Software) kernel.defines.push_back({"UNROLLED"});
    return kernel;
  }

  DeviceKernel operator()(const PlacedNeighbourhood& placed) const {
    using enum Neighbourhood::Kind;
    const Neighbourhood& window = placed.window;
    const Lanes planes(domain.shape, window.axis, 2);
    const bool is_unrolled = unrolls && std::ranges::max(window.radius) <= 2;
    const std::size_t rows = is_unrolled ? 8 : 1;
    const std::size_t threads = planes.count() * ceil_div(placed.size[0], rows) * placed.size[1];
    const std::array push{threads,        planes.inner,   domain.shape[window.axis], domain.shape[window.axis + 1],
                          placed.size[0], placed.size[1], window.radius[0],          window.radius[1]};
    std::array<std::int32_t, 10> signed_push{};
    std::ranges::transform(push, signed_push.begin(), narrow<std::int32_t, std::size_t>);
    std::ranges::transform(placed.first, signed_push.begin() + push.size(), narrow<std::int32_t, std::ptrdiff_t>);

    DeviceKernel kernel{"neighbourhood", {.threads = threads, .push = signed_push}, {number("ROWS", rows)}};
    if (is_unrolled)
      kernel.defines.insert(kernel.defines.end(),
                            {number("DOWN", window.radius[0]), number("ACROSS", window.radius[1])});
    add_combiner(kernel, window.combiner(), window.skips_missing());
    if (planes.inner > 1) kernel.defines.push_back({"HAS_INNER_AXIS"});
    if (window.kind == Mean) kernel.defines.push_back({"GIVES_MEAN"});
    if (window.kind == GradientX) kernel.defines.push_back({"GRADIENT_X"});
    if (window.kind == GradientY) kernel.defines.push_back({"GRADIENT_Y"});
    return kernel;
  }

  DeviceKernel operator()(const DigitCount& task) const {
    constexpr std::size_t segment = 8192;
    const std::size_t segments = ceil_div(task.lanes.length, segment);
    return {.shader = "digits",
            .launch = {.groups = task.lanes.count() * segments,
                       .push = words(task.lanes.length, task.lanes.inner, segment, segments, task.digit)},
            .settings = to_bytes(bytes_of(std::span(task.prefixes))),
            .starts_from_zeros = true};
  }

  DeviceKernel operator()(const Epilogue* epilogue) const {
    return {epilogue->shader,   epilogue->launch(domain.shape), epilogue->defines, epilogue->settings,
            epilogue->by_quads, epilogue->starts_from_zeros};
  }

  const Domain& domain;
  const DeviceInfo& device;
  bool unrolls;
};

// Whether a step is a few instructions at most.
bool is_cheap(const Step& step) {
  const auto* application = std::get_if<Step::Application>(&step.what);
  if (!application) return true;
  const bool is_call =
      application->operation->glsl.starts_with("safe_") && application->operation->rule != Operation::Rule::Picks;
  return !is_call && step.type != Type::Long;
}

}  // namespace

DeviceKernel device_kernel_for(const Task& task, const Domain& domain, const DeviceInfo& device) {
  constexpr std::size_t few_steps = 12;
  const std::vector<Step>& steps = domain.fused->steps;
  return std::visit(Describer{domain, device, steps.size() <= few_steps && std::ranges::all_of(steps, is_cheap)}, task);
}

Launch launch_by_quads(const Shape& cells, std::size_t group_cells) {
  return {.groups = ceil_div(element_count(cells), group_cells), .push = words(element_count(cells))};
}

}  // namespace gpuc::calc
