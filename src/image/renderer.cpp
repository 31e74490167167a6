#include "image/renderer.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "base/text.hpp"

namespace gpuc::image {
namespace {

// Tiles overlap where filters reach across their edges. Beyond this much repeated work, it is better to cut the
// program.
constexpr double tolerable_overlap = 2;

struct Cost {
  Cost(const Program& program, const Size& size) : tile(size), workload(workload_of(program, size)) {
    all_taps = workload.taps * static_cast<double>(program.output.width) / static_cast<double>(tile[X]) *
               static_cast<double>(program.output.height) / static_cast<double>(tile[Y]);
  }

  Size tile;
  Workload workload;
  double all_taps;  // Of the whole picture, in tiles of this size.
};

// Halves whichever side adds less overlap. Whole rows of the source are quickest to move, so they win a near tie.
Cost shrink(const Program& program, const Size& tile) {
  const Cost shorter(program, {tile[X], ceil_div(tile[Y], 2)});
  const Cost narrower(program, {ceil_div(tile[X], 2), tile[Y]});
  if (tile[X] == 1 || tile[Y] == 1) return tile[X] == 1 ? shorter : narrower;
  constexpr std::size_t shortest_run = 256;
  const double bias = program.view.transposed() && tile[X] > shortest_run ? 0.97 : 1.03;
  return shorter.all_taps <= narrower.all_taps * bias ? shorter : narrower;
}

}  // namespace

std::vector<Rect> tiles_of(const Rect& whole, const Size& tile) {
  std::vector<Rect> tiles;
  for (std::size_t y = 0; y < whole.size[Y]; y += tile[Y]) {
    for (std::size_t x = 0; x < whole.size[X]; x += tile[X]) {
      tiles.push_back({{whole.origin[X] + x, whole.origin[Y] + y},
                       {std::min(tile[X], whole.size[X] - x), std::min(tile[Y], whole.size[Y] - y)}});
    }
  }
  return tiles;
}

Workload workload_of(const Program& program, const Size& tile) {
  Workload workload;
  const auto hold = [&](const Size& part, std::size_t pixel_bytes) {
    const double bytes = static_cast<double>(round_up(part[X] * part[Y], 4)) * static_cast<double>(pixel_bytes);
    workload.total_bytes += bytes;
    workload.buffer_bytes = std::max(workload.buffer_bytes, bytes);
  };
  Size part = tile;
  for (std::size_t i = program.passes.size(); i-- > 0;) {
    const Pass& pass = program.passes[i];
    hold(part, i + 1 == program.passes.size() ? program.output.pixel_bytes() : sizeof(Rgba<float>));
    workload.taps += static_cast<double>(part[X] * part[Y]) * static_cast<double>(pass.taps());
    part = pass.reach(part);
  }
  hold(part, program.input.pixel_bytes());
  return workload;
}

Renderer::Tiling Renderer::tiling_for(const Program& program) const {
  const Workload allowed = limits(program);
  const Cost whole(program, {program.output.width, program.output.height});
  Cost cost = whole;
  while (!cost.workload.fits_in(allowed) && cost.tile != Size{1, 1}) cost = shrink(program, cost.tile);

  if (!cost.workload.fits_in(allowed) || cost.all_taps > tolerable_overlap * whole.all_taps) {
    if (auto halves = program.cut_in_two()) return *std::move(halves);
  }
  if (!cost.workload.fits_in(allowed)) fail("even one pixel of this needs more device memory; raise --max-memory");
  return cost.tile;
}

// NOLINTNEXTLINE(misc-no-recursion): each cut leaves fewer passes.
Array Renderer::render(const Program& program, const Array& source, const std::stop_token& stop) const {
  const Tiling tiling = tiling_for(program);
  if (const Size* tile = std::get_if<Size>(&tiling))
    return render_tiles(program, source, tiles_of({{}, {program.output.width, program.output.height}}, *tile), stop);
  const auto& [first, second] = std::get<1>(tiling);
  return render(second, render(first, source, stop), stop);
}

}  // namespace gpuc::image
