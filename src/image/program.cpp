#include "image/program.hpp"

namespace gpuc::image {

std::vector<Rect> Program::rects_for(const Rect& tile) const {
  std::vector<Rect> rects(passes.size(), tile);
  for (std::size_t i = passes.size() - 1; i > 0; --i) rects[i - 1] = passes[i].filter->input_for(rects[i]);
  return rects;
}

std::optional<std::pair<Program, Program>> Program::cut_in_two() const {
  for (std::size_t next = 2; next < passes.size(); ++next) {
    if (passes[next].reads_kept) continue;
    const Size size = passes[next - 1].size;
    const PixelLayout between{size[X], size[Y], 4, Depth::F32};
    const auto cut = passes.begin() + narrow<std::ptrdiff_t>(next);
    Program second{between, View(size), {Pass{size}}, output};
    second.passes.insert(second.passes.end(), cut, passes.end());
    return std::pair(Program{input, view, {passes.begin(), cut}, between}, std::move(second));
  }
  return std::nullopt;
}

}  // namespace gpuc::image
