#include "image/program.hpp"

#include <algorithm>

namespace gpuc::image {

Size Pass::reach(Size tile) const {
  if (filter) tile.at(filter->axis) = filter->reach(tile.at(filter->axis));
  return gather ? gather->reach(tile) : tile;
}

std::vector<Rect> Program::rects_for(const Rect& tile) const {
  std::vector<Rect> rects(passes.size(), tile);
  for (std::size_t i = passes.size() - 1; i > 0; --i)
    rects[i - 1] = passes[i].gather ? passes[i].gather->input_for(rects[i]) : passes[i].filter->input_for(rects[i]);
  return rects;
}

bool Program::is_read_row_by_row(std::size_t pass) const {
  if (std::ranges::any_of(passes, [&](const Pass& later) { return later.second_input == pass; })) return false;
  return pass + 1 == passes.size() || (passes[pass + 1].filter && passes[pass + 1].filter->axis == X);
}

std::optional<std::pair<Program, Program>> Program::cut_in_two() const {
  for (std::size_t next = 2; next < passes.size(); ++next) {
    const auto reaches_back = [&](const Pass& pass) { return pass.second_input.value_or(next) + 1 < next; };
    if (std::ranges::any_of(std::span(passes).subspan(next), reaches_back)) continue;
    const Size size = passes[next - 1].size;
    const PixelLayout between{size[X], size[Y], 4, Depth::F32};
    const auto cut = passes.begin() + narrow<std::ptrdiff_t>(next);
    Program second{between, View(size), {Pass{size}}, output};
    second.passes.insert(second.passes.end(), cut, passes.end());
    for (Pass& pass : second.passes) {
      if (pass.second_input) *pass.second_input -= next - 1;
    }
    return std::pair(Program{input, view, {passes.begin(), cut}, between}, std::move(second));
  }
  return std::nullopt;
}

}  // namespace gpuc::image
