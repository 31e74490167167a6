#include "image/cpu_renderer.hpp"

#include <algorithm>
#include <limits>
#include <mutex>

#include "base/cancellation.hpp"
#include "base/parallel.hpp"

namespace gpuc::image {
namespace {

// Calls `work.operator()<Sample, channels>()` for the layout, so that its loops have constant strides.
template <class Work>
void for_layout(const PixelLayout& layout, const Work& work) {
  const auto with_sample = [&]<class Sample>() {
    if (layout.channels == 1) return work.template operator()<Sample, 1>();
    if (layout.channels == 2) return work.template operator()<Sample, 2>();
    if (layout.channels == 3) return work.template operator()<Sample, 3>();
    return work.template operator()<Sample, 4>();
  };
  if (layout.depth == Depth::U8) return with_sample.template operator()<std::uint8_t>();
  if (layout.depth == Depth::U16) return with_sample.template operator()<std::uint16_t>();
  return with_sample.template operator()<float>();
}

template <class Real>
void unpack(const Array& source, std::ptrdiff_t first, std::ptrdiff_t step, std::span<Rgba<Real>> row) {
  for_layout(layout_of(source), [&]<class Sample, std::ptrdiff_t channels>() {
    const Sample* start = view_as<Sample>(source.bytes()).data() + first * channels;
    for (std::size_t x = 0; x < row.size(); ++x) {
      const Sample* pixel = start + static_cast<std::ptrdiff_t>(x) * step * channels;
      const auto value = [&](std::ptrdiff_t i) { return static_cast<Real>(pixel[i]) * Real(1 / full_scale<Sample>); };
      row[x] = {value(0), value(channels < 3 ? 0 : 1), value(channels < 3 ? 0 : 2),
                channels % 2 == 0 ? value(channels - 1) : 1};
    }
  });
}

// Calls `take(sample, value)` for each sample of a run in `pixels`, with the value scaled but not rounded.
template <class Real, class Take>
void for_each_sample(const Array& pixels, const Size& position, std::span<const Rgba<Real>> row, const Take& take) {
  for_layout(layout_of(pixels), [&]<class Sample, std::size_t channels>() {
    Sample* samples = mutable_view_as<Sample>(pixels.row(position[Y])).data() + position[X] * channels;
    for (std::size_t x = 0; x < row.size(); ++x) {
      const std::array values{row[x].r, channels == 2 ? row[x].a : row[x].g, row[x].b, row[x].a};
      for (std::size_t i = 0; i < channels; ++i) {
        take(samples[x * channels + i],
             std::is_floating_point_v<Sample> ? values[i] : to_unit(values[i]) * Real(full_scale<Sample>));
      }
    }
  });
}

// The output of one pass.
template <class Real>
struct Plane {
  std::span<Rgba<Real>> row(std::size_t y) const {
    return {&pixels[(y - rect.origin[Y]) * rect.size[X]], rect.size[X]};
  }

  Rect rect;
  std::unique_ptr<Rgba<Real>[]> pixels;  // NOLINT(modernize-avoid-c-arrays): a vector would zero them.
};

template <class Real>
void accumulate(Rgba<Real>& sum, Real weight, const Rgba<Real>& c) {
  sum = {sum.r + weight * c.r, sum.g + weight * c.g, sum.b + weight * c.b, sum.a + weight * c.a};
}

template <class Real>
void filter_row(const Filter& filter, const Plane<Real>& input, const Size& position, std::span<Rgba<Real>> row) {
  const auto neighbour = [last = static_cast<std::int64_t>(filter.input_length) - 1](const Filter::Taps& taps,
                                                                                     std::uint32_t i) {
    return static_cast<std::size_t>(std::clamp<std::int64_t>(std::int64_t{taps.first} + i, 0, last));
  };
  if (filter.axis == Y) {
    const Filter::Taps& taps = filter.taps[position[Y]];
    std::ranges::fill(row, Rgba<Real>{});
    for (std::uint32_t i = 0; i < taps.count; ++i) {
      const std::span<const Rgba<Real>> from = input.row(neighbour(taps, i));
      const Real weight = filter.weights[taps.weights + i];
      for (std::size_t x = 0; x < row.size(); ++x) accumulate(row[x], weight, from[x]);
    }
    return;
  }
  const std::span<const Rgba<Real>> from = input.row(position[Y]);
  for (std::size_t x = 0; x < row.size(); ++x) {
    const Filter::Taps& taps = filter.taps[position[X] + x];
    Rgba<Real> sum{};
    for (std::uint32_t i = 0; i < taps.count; ++i) {
      accumulate<Real>(sum, filter.weights[taps.weights + i], from[neighbour(taps, i) - input.rect.origin[X]]);
    }
    row[x] = sum;
  }
}

// Calls `finish(position, row)` for each row of the tile.
template <class Real, class Finish>
void evaluate(const Program& program, const Array& source, const Rect& tile, const Finish& finish) {
  const std::vector<Rect> rects = program.rects_for(tile);
  const View::Walk walk = program.view.walk(rects[0], {{0, 0}, {program.input.width, program.input.height}});
  std::vector<Plane<Real>> planes;
  for (const Pass& pass : program.passes) {
    const std::size_t index = planes.size();
    const Rect& rect = rects[index];
    const bool last = index + 1 == rects.size();
    // NOLINTNEXTLINE(modernize-avoid-c-arrays)
    planes.push_back({rect, std::make_unique_for_overwrite<Rgba<Real>[]>(last ? rect.size[X] : rect.area())});
    for (std::size_t down = 0; down < rect.size[Y]; ++down) {
      Run<Real> run{.position = {rect.origin[X], rect.origin[Y] + down}, .picture_size = pass.size};
      run.pixels = planes[index].row(last ? rect.origin[Y] : run.position[Y]);
      if (pass.filter) {
        vectorised([&] { filter_row(*pass.filter, planes[index - 1], run.position, run.pixels); });
      } else {
        unpack(source, walk.first + static_cast<std::ptrdiff_t>(down) * walk.down, walk.across, run.pixels);
      }
      if (pass.second_input) {
        const Plane<Real>& second = planes[*pass.second_input];
        run.second = second.row(run.position[Y]).subspan(rect.origin[X] - second.rect.origin[X]);
      }
      for (const StepPointer& step : pass.steps) step->apply(run);
      if (last) finish(run.position, std::span<const Rgba<Real>>(run.pixels));
    }
  }
}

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

// Small enough for the cache, and for a modest picture to keep every thread busy.
Workload CpuRenderer::limits(const Program& program) const {
  std::size_t bytes = program.passes.size() == 1 ? 512 * kibibyte : 8 * mebibyte;
  for (const Pass& pass : program.passes) {
    if (pass.second_input)
      bytes = std::max(bytes, 16 * sizeof(Rgba<float>) * pass.filter->most_taps() * pass.filter->most_taps());
  }
  return {static_cast<double>(bytes), static_cast<double>(bytes), std::numeric_limits<double>::infinity()};
}

Array CpuRenderer::render_tiles(const Program& program, const Array& source, const std::vector<Rect>& tiles,
                                const std::stop_token& stop) const {
  Array result = make_pixels(program.output);
  const auto round = []<class Sample>(Sample& sample, float value) {
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): it is never negative.
    const auto nearest = [&] { return static_cast<std::int32_t>(value + 0.5F); };
    sample = std::is_floating_point_v<Sample> ? static_cast<Sample>(value) : static_cast<Sample>(nearest());
  };
  parallel_for(tiles.size(), threads_, [&](std::size_t i) {
    throw_if_cancelled(stop);
    evaluate<float>(program, source, tiles[i], [&](const Size& position, std::span<const Rgba<float>> row) {
      vectorised([&] { for_each_sample(result, position, row, round); });
    });
  });
  return result;
}

Verification verify(const Program& program, const Array& source, const Array& result, std::size_t threads) {
  const Depth depth = program.output.depth;
  Verification all{.tolerance = depth == Depth::U8 ? 1 : depth == Depth::U16 ? 4 : 1e-4};
  const std::vector<Rect> patches = sample_patches(program);
  std::mutex mutex;
  parallel_for(patches.size(), threads, [&](std::size_t i) {
    double worst = 0;
    evaluate<double>(program, source, patches[i], [&](const Size& position, std::span<const Rgba<double>> row) {
      for_each_sample(result, position, row, [&](double got, double exact) {
        if (!std::isfinite(exact)) return;
        const double error = std::abs(got - exact) / (depth == Depth::F32 ? std::max(1.0, std::abs(exact)) : 1);
        worst = std::isnan(error) ? std::numeric_limits<double>::infinity() : std::max(worst, error);
      });
    });
    const std::scoped_lock lock(mutex);
    all.pixels = std::min(all.pixels + patches[i].area(), program.output.width * program.output.height);
    all.max_error = std::max(all.max_error, worst);
  });
  return all;
}

}  // namespace gpuc::image
