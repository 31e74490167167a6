#include "image/half_size.hpp"

#include <algorithm>
#include <cstdlib>

#include "image/conversions.hpp"

namespace gpuc::image {
namespace {

// With less shrinking left to do, or with more than a halving, fine detail would alias by more than a level on average.
bool averages_widely(const Filter& filter) {
  constexpr float heaviest_weight = 0.13F;
  const auto is_wide = [&](const Filter::Taps& taps) {
    const std::span weights = std::span(filter.weights).subspan(taps.weights, taps.count);
    const float heaviest = std::ranges::max(weights);
    // A filter that is cut by the edge has fewer pixels to share its weight.
    const bool is_cut = taps.first == 0 || narrow<std::size_t>(taps.first) + taps.count == filter.input_length;
    // A box's sharp ends let through detail that the halving would remove.
    const bool tapers = std::min(weights.front(), weights.back()) < heaviest / 2;
    return tapers && heaviest <= heaviest_weight * (is_cut ? 1.2F : 1);
  };
  return std::ranges::all_of(filter.taps,
                             [&](const Filter::Taps& taps) { return filter.lies_inside(taps) && is_wide(taps); });
}

// Any other step could magnify the error.
bool only_clips(const Pass& pass) {
  const StepPointer clip = conversion::clip();
  return std::ranges::all_of(
      pass.steps, [&](const StepPointer& step) { return step->shader().function == clip->shader().function; });
}

// Input i is part of the halved input (i + phase) / 2, which gets its weight.
Filter with_halved_input(const Filter& filter, std::size_t phase, std::size_t input_length) {
  Filter halved{.axis = filter.axis, .input_length = input_length};
  for (const Filter::Taps& taps : filter.taps) {
    const std::size_t first = narrow<std::size_t>(taps.first) + phase;
    const std::size_t count = (first + taps.count - 1) / 2 - first / 2 + 1;
    const std::size_t start = halved.weights.size();
    halved.taps.push_back(
        {narrow<std::int32_t>(first / 2), narrow<std::uint32_t>(count), narrow<std::uint32_t>(start)});
    halved.weights.resize(start + count);
    for (std::size_t i = 0; i < taps.count; ++i)
      halved.weights[start + (first + i) / 2 - first / 2] += filter.weights[taps.weights + i];
  }
  return halved;
}

}  // namespace

std::optional<Program> for_half_size_source(const Program& program) {
  const std::vector<Pass>& passes = program.passes;
  if (passes.size() != 3 || program.output.depth != Depth::U8) return std::nullopt;
  if (passes[1].gather || passes[2].gather) return std::nullopt;
  if (!passes[0].steps.empty() || !only_clips(passes[2]) || passes[1].filter->axis == passes[2].filter->axis)
    return std::nullopt;
  if (!averages_widely(*passes[1].filter) || !averages_widely(*passes[2].filter)) return std::nullopt;

  Program halved = program;
  halved.input.width = ceil_div(program.input.width, 2);
  halved.input.height = ceil_div(program.input.height, 2);
  const Size phase = halved.view.halve_source();
  halved.passes[0].size = halved.view.size();
  for (const std::size_t i : {1U, 2U}) {
    Pass& pass = halved.passes[i];
    const Axis axis = pass.filter->axis;
    pass.filter = with_halved_input(*pass.filter, phase.at(axis), halved.view.size().at(axis));
    pass.size = halved.passes[i - 1].size;
    pass.size.at(axis) = pass.filter->taps.size();
  }
  return halved;
}

HalvingCheck::HalvingCheck(const Program& halved)
    : layout_(halved.input),
      used_(halved.view.source_of(halved.rects_for({{}, {halved.output.width, halved.output.height}})[0])) {}

void HalvingCheck::observe(ByteView rows) {
  constexpr std::size_t every_so_many_rows = 3;
  const std::size_t row_bytes = layout_.row_bytes();
  const std::size_t count = rows.size() / row_bytes;
  const auto is_extreme = [](int sample) { return sample < 8 || sample > 247; };
  // Rows are chosen by their place in the picture, so the verdict does not depend on how they are handed over.
  for (std::size_t y = 0; y < count; ++y) {
    const std::size_t row = next_row_ + y;
    if (row % every_so_many_rows != 1 || row < used_.origin[Y] || row >= used_.origin[Y] + used_.size[Y]) continue;
    const std::size_t size = (used_.size[X] - 1) * layout_.channels;
    const ByteView above = y > 0 ? rows.subspan((y - 1) * row_bytes) : ByteView(last_row_);
    const ByteView upper = above.subspan(used_.origin[X] * layout_.channels, size);
    const ByteView lower = rows.subspan(y * row_bytes + (used_.origin[X] + 1) * layout_.channels, size);
    int all = 0;
    int clipped = 0;
    for (std::size_t i = 0; i < size; ++i) {
      const int difference = std::abs(upper[i] - lower[i]);
      all += difference;
      clipped += is_extreme(upper[i]) || is_extreme(lower[i]) ? difference : 0;
    }
    samples_ += size;
    contrast_ += static_cast<std::size_t>(all);
    clipped_contrast_ += static_cast<std::size_t>(clipped);
  }
  if (count > 0) last_row_.assign(rows.last(row_bytes).begin(), rows.end());
  next_row_ += count;
}

// The factors are the largest ratios of error to contrast that were found in noise, and in coloured text.
bool HalvingCheck::holds() const {
  return 0.02 * static_cast<double>(contrast_) + 0.55 * static_cast<double>(clipped_contrast_) <
         static_cast<double>(samples_);
}

}  // namespace gpuc::image
