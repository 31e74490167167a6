#include "image/cpu_renderer.hpp"

#include <algorithm>
#include <limits>
#include <mutex>

#include "base/cancellation.hpp"
#include "base/parallel.hpp"
#include "image/cpu_passes.hpp"

namespace gpuc::image {
namespace {

// Patches on a grid that takes in the corners, as many as about `budget` source pixels allow.
std::vector<Rect> sample_patches(const Program& program) {
  constexpr std::size_t budget = 1 << 20;
  const Size whole{program.output.width, program.output.height};
  const std::size_t shrinkage = ceil_div(program.view.size()[X] * program.view.size()[Y], whole[X] * whole[Y]);
  const std::size_t side = shrinkage > 64 ? 4 : 64;
  const std::size_t squares = budget / shrinkage / side / side;
  const auto most = static_cast<std::size_t>(std::sqrt(static_cast<double>(squares)));
  const Size patch{std::min(side, whole[X]), std::min(side, whole[Y])};
  const Size count{std::min(ceil_div(whole[X], side), most + 1), std::min(ceil_div(whole[Y], side), most + 1)};
  const auto place = [&](Axis axis, std::size_t i) {
    return (whole.at(axis) - patch.at(axis)) * i / std::max<std::size_t>(count.at(axis) - 1, 1);
  };
  std::vector<Rect> patches;
  patches.reserve(count[X] * count[Y]);
  for (std::size_t i = 0; i < count[X] * count[Y]; ++i)
    patches.push_back({{place(X, i % count[X]), place(Y, i / count[X])}, patch});
  return patches;
}

}  // namespace

// Small enough for the cache, and for a modest picture to keep every thread busy. A second input rules out cutting the
// program, so its tiles must be large beside their overlap.
Workload CpuRenderer::limits(const Program& program) const {
  double bytes = program.passes.size() == 1 ? 512 * kibibyte : 8 * mebibyte;
  const auto has_second_input = [](const Pass& pass) { return pass.second_input.has_value(); };
  if (const auto reader = std::ranges::find_if(program.passes, has_second_input); reader != program.passes.end()) {
    const Rect middle{{program.output.width / 2, program.output.height / 2}, {1, 1}};
    const Rect reach = program.rects_for(middle)[reader->second_input.value()];
    bytes = std::max(bytes, static_cast<double>(16 * sizeof(Rgba<float>) * reach.area()));
  }
  return {bytes, bytes, std::numeric_limits<double>::infinity()};
}

Array CpuRenderer::render_tiles(const Program& program, const Array& source, const std::vector<Rect>& tiles,
                                const std::stop_token& stop) const {
  Array result = make_pixels(program.output);
  const CpuPasses passes(program);
  parallel_for(tiles.size(), threads_, [&](std::size_t i) {
    throw_if_cancelled(stop);
    passes.render(Patch::of(source), tiles[i], Patch::of(result));
  });
  return result;
}

Verification verify(const Program& program, const Array& source, const Array& result, std::size_t threads) {
  const Depth depth = program.output.depth;
  Verification all{.tolerance = depth == Depth::U8 ? 1 : depth == Depth::U16 ? 4 : 1e-4};
  const std::vector<Rect> patches = sample_patches(program);
  std::mutex mutex;
  parallel_for(patches.size(), threads, [&](std::size_t i) {
    const double worst = largest_error(program, Patch::of(source), patches[i], Patch::of(result));
    const std::scoped_lock lock(mutex);
    all.pixels = std::min(all.pixels + patches[i].area(), program.output.width * program.output.height);
    all.max_error = std::max(all.max_error, worst);
  });
  return all;
}

}  // namespace gpuc::image
