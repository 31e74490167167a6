#include "image/cpu_passes.hpp"

#include <algorithm>
#include <limits>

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

// Pixels of the source that are `step` apart.
struct SourceRun {
  ByteView patch;
  std::ptrdiff_t first;
  std::ptrdiff_t step;
};

// `convert(sample, channel)` gives each value, where the channel is a member of Rgba.
template <class Real, class Convert>
void unpack(const PixelLayout& layout, const SourceRun& run, std::span<Rgba<Real>> row, const Convert& convert) {
  using Pixel = Rgba<Real>;
  for_layout(layout, [&]<class Sample, std::ptrdiff_t channels>() {
    const Sample* start = view_as<Sample>(run.patch).data() + run.first * channels;
    const std::ptrdiff_t stride = run.step * channels;
    const Real opaque = convert(static_cast<Sample>(full_scale<Sample>), &Pixel::a);
    for (std::size_t x = 0; x < row.size(); ++x) {
      const Sample* pixel = start + static_cast<std::ptrdiff_t>(x) * stride;
      row[x] = {convert(pixel[0], &Pixel::r), convert(pixel[channels < 3 ? 0 : 1], &Pixel::g),
                convert(pixel[channels < 3 ? 0 : 2], &Pixel::b),
                channels % 2 == 0 ? convert(pixel[channels - 1], &Pixel::a) : opaque};
    }
  });
}

template <class Real>
void unpack_plainly(const PixelLayout& layout, const SourceRun& run, std::span<Rgba<Real>> row) {
  unpack(layout, run, row, []<class Sample>(Sample sample, Real Rgba<Real>::*) {
    return static_cast<Real>(sample) * Real(1 / full_scale<Sample>);
  });
}

// Calls `take(sample, value)` for each sample of a run, with the value scaled but not rounded.
template <class Real, class Take>
void for_each_sample(const PixelLayout& layout, MutableBytes run, std::span<const Rgba<Real>> row, const Take& take) {
  for_layout(layout, [&]<class Sample, std::size_t channels>() {
    Sample* samples = mutable_view_as<Sample>(run).data();
    for (std::size_t x = 0; x < row.size(); ++x) {
      const std::array values{row[x].r, channels == 2 ? row[x].a : row[x].g, row[x].b, row[x].a};
      for (std::size_t i = 0; i < channels; ++i) {
        take(samples[x * channels + i],
             std::is_floating_point_v<Sample> ? values[i] : to_unit(values[i]) * Real(full_scale<Sample>));
      }
    }
  });
}

void pack(const PixelLayout& layout, std::span<const Rgba<float>> row, MutableBytes run) {
  const auto round = []<class Sample>(Sample& sample, float value) {
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): it is never negative.
    const auto nearest = [&] { return static_cast<std::int32_t>(value + 0.5F); };
    sample = std::is_floating_point_v<Sample> ? static_cast<Sample>(value) : static_cast<Sample>(nearest());
  };
  vectorised([&] { for_each_sample(layout, run, row, round); });
}

// For integer samples that keep their layout.
void look_up(const PixelLayout& layout, const SourceRun& run, ByteView table, MutableBytes into) {
  for_layout(layout, [&]<class Sample, std::size_t channels>() {
    if constexpr (std::is_integral_v<Sample>) {
      const Sample* entries = view_as<Sample>(table).data();
      const Sample* start = view_as<Sample>(run.patch).data() + run.first * std::ptrdiff_t{channels};
      const std::ptrdiff_t stride = run.step * std::ptrdiff_t{channels};
      const std::span<Sample> results = mutable_view_as<Sample>(into);
      for (std::size_t x = 0; x < results.size() / channels; ++x) {
        const Sample* pixel = start + static_cast<std::ptrdiff_t>(x) * stride;
        for (std::size_t i = 0; i < channels; ++i) results[x * channels + i] = entries[pixel[i] * channels + i];
      }
    }
  });
}

MutableBytes run_in(const Patch& patch, const PixelLayout& layout, const Size& position, std::size_t length) {
  const std::size_t first =
      (position[Y] - patch.rect.origin[Y]) * patch.rect.size[X] + position[X] - patch.rect.origin[X];
  return patch.bytes.subspan(first * layout.pixel_bytes(), length * layout.pixel_bytes());
}

// The output of one pass.
template <class Real>
class Plane {
 public:
  Plane(const Rect& rect, bool holds_one_row)
      : rect_(rect),
        row_stride_(holds_one_row ? 0 : rect.size[X]),
        memory_(sizeof(Rgba<Real>) * (holds_one_row ? rect.size[X] : rect.area())),
        pixels_(mutable_view_as<Rgba<Real>>(memory_.bytes())) {}

  Neighbours<Real> neighbours(const Size& picture_size) const { return {pixels_, rect_, picture_size}; }
  std::size_t left() const { return rect_.origin[X]; }
  std::span<Rgba<Real>> row(std::size_t y) const {
    return pixels_.subspan((y - rect_.origin[Y]) * row_stride_, rect_.size[X]);
  }

 private:
  Rect rect_;
  std::size_t row_stride_;
  HostBuffer memory_;
  std::span<Rgba<Real>> pixels_;
};

std::size_t neighbour(const Filter& filter, const Filter::Taps& taps, std::uint32_t i) {
  const auto last = static_cast<std::int64_t>(filter.input_length) - 1;
  return static_cast<std::size_t>(std::clamp<std::int64_t>(std::int64_t{taps.first} + i, 0, last));
}

// A pixel's four values as one vector.
template <class Real>
struct Lanes {
  using Vector [[gnu::vector_size(4 * sizeof(Real))]] = Real;

  void add(Real weight, const Rgba<Real>& pixel) {
    Vector other;
    std::memcpy(&other, &pixel, sizeof other);
    values += weight * other;
  }

  Vector values{};
};

// With four sums, no addition waits for the one before it.
template <class Real, class Input>
Rgba<Real> weighted_sum(std::span<const float> weights, const Input& input) {
  std::array<Lanes<Real>, 4> sums;
  std::uint32_t i = 0;
  for (; i + sums.size() <= weights.size(); i += 4) {
    for (std::uint32_t j = 0; j < sums.size(); ++j) sums[j].add(weights[std::size_t{i} + j], input(std::size_t{i} + j));
  }
  for (; i < weights.size(); ++i) sums[0].add(weights[i], input(i));
  return std::bit_cast<Rgba<Real>>((sums[0].values + sums[1].values) + (sums[2].values + sums[3].values));
}

template <class Real>
void filter_across(const Filter& filter, const Plane<Real>& input, const Size& position, std::span<Rgba<Real>> row) {
  const std::span<const Rgba<Real>> from = input.row(position[Y]);
  for (std::size_t x = 0; x < row.size(); ++x) {
    const Filter::Taps& taps = filter.taps[position[X] + x];
    const std::span weights = std::span(filter.weights).subspan(taps.weights, taps.count);
    if (filter.lies_inside(taps)) {
      const Rgba<Real>* first = &from[static_cast<std::size_t>(taps.first) - input.left()];
      row[x] = weighted_sum<Real>(weights, [&](std::size_t i) -> const Rgba<Real>& { return first[i]; });
    } else {
      row[x] = weighted_sum<Real>(weights, [&](std::size_t i) -> const Rgba<Real>& {
        return from[neighbour(filter, taps, static_cast<std::uint32_t>(i)) - input.left()];
      });
    }
  }
}

template <class Real>
void filter_down(const Filter& filter, const Plane<Real>& input, std::size_t y, std::span<Rgba<Real>> row) {
  const Filter::Taps& taps = filter.taps[y];
  const std::span<Real> sums = mutable_view_as<Real>(mutable_bytes_of(row));
  std::ranges::fill(sums, 0);
  for (std::uint32_t i = 0; i < taps.count; ++i) {
    const std::span<const Real> from = view_as<Real>(bytes_of(input.row(neighbour(filter, taps, i))));
    const Real weight = filter.weights[taps.weights + i];
    for (std::size_t at = 0; at < sums.size(); ++at) sums[at] += weight * from[at];
  }
}

// Makes a tile. `fetch(run, row)` gives the source after the first `fetched_steps`, and `finish(position, row)` takes
// each row of the result.
template <class Real, class Fetch, class Finish>
void evaluate(const Program& program, const Patch& source, const Rect& tile, std::size_t fetched_steps,
              const Fetch& fetch, const Finish& finish) {
  const std::vector<Rect> rects = program.rects_for(tile);
  const View::Strides strides = program.view.strides(rects[0], source.rect);
  std::vector<Plane<Real>> planes;
  planes.reserve(rects.size());
  for (std::size_t i = 0; i < rects.size(); ++i) planes.emplace_back(rects[i], program.is_read_row_by_row(i));

  const auto make_row = [&](std::size_t index, std::size_t down) {
    const Pass& pass = program.passes[index];
    const Rect& rect = rects[index];
    Run<Real> run{.position = {rect.origin[X], rect.origin[Y] + down}, .picture_size = pass.size};
    run.pixels = planes[index].row(run.position[Y]);
    if (pass.gather) {
      pass.gather->apply(planes[index - 1].neighbours(program.passes[index - 1].size), run);
    } else if (!pass.filter) {
      fetch(SourceRun{source.bytes, strides.first + static_cast<std::ptrdiff_t>(down) * strides.down, strides.across},
            run.pixels);
    } else if (pass.filter->axis == X) {
      vectorised([&] { filter_across(*pass.filter, planes[index - 1], run.position, run.pixels); });
    } else {
      vectorised([&] { filter_down(*pass.filter, planes[index - 1], run.position[Y], run.pixels); });
    }
    if (pass.second_input) {
      const Plane<Real>& second = planes[*pass.second_input];
      run.second = second.row(run.position[Y]).subspan(rect.origin[X] - second.left());
    }
    for (const StepPointer& step : std::span(pass.steps).subspan(index == 0 ? fetched_steps : 0)) step->apply(run);
    if (index + 1 == rects.size()) finish(run.position, std::span<const Rgba<Real>>(run.pixels));
  };

  // A row goes through as many passes as it can while it is in the cache.
  for (std::size_t first = 0, last = 0; first < rects.size(); first = ++last) {
    while (last + 1 < rects.size() && program.is_read_row_by_row(last)) ++last;
    for (std::size_t down = 0; down < rects[first].size[Y]; ++down) {
      for (std::size_t index = first; index <= last; ++index) make_row(index, down);
    }
  }
}

}  // namespace

CpuPasses::CpuPasses(const Program& program) : program_(program) {
  const Pass& first = program.passes[0];
  const std::size_t values = program.input.depth == Depth::U8 ? 1 << 8 : 1 << 16;
  if (program.input.depth == Depth::F32 || first.size[X] * first.size[Y] < values) return;

  const auto unit = static_cast<float>(1.0 / static_cast<double>(values - 1));
  table_.reserve(values);
  for (std::size_t value = 0; value < values; ++value) {
    const float level = static_cast<float>(value) * unit;
    table_.push_back({level, level, level, level});
  }
  for (const StepPointer& step : first.steps) {
    if (step->scope() != Step::Scope::Channel) break;
    step->apply(Run<float>{.pixels = table_});
    ++tabulated_steps_;
  }

  const PixelLayout& output = program.output;
  const bool keeps_layout = output.channels == program.input.channels && output.depth == program.input.depth;
  if (!keeps_layout || program.passes.size() > 1 || tabulated_steps_ < first.steps.size()) return;
  pack(output, table_, result_table_.emplace(make_pixels({values, 1, output.channels, output.depth})).bytes());
}

void CpuPasses::render(const Patch& source, const Rect& tile, const Patch& result) const {
  const PixelLayout& output = program_.output;
  if (result_table_) {
    const View::Strides strides = program_.view.strides(tile, source.rect);
    for (std::size_t down = 0; down < tile.size[Y]; ++down) {
      look_up(output, {source.bytes, strides.first + static_cast<std::ptrdiff_t>(down) * strides.down, strides.across},
              result_table_->bytes(), run_in(result, output, {tile.origin[X], tile.origin[Y] + down}, tile.size[X]));
    }
    return;
  }
  const auto fetch = [&](const SourceRun& run, std::span<Rgba<float>> row) {
    if (table_.empty()) return unpack_plainly(program_.input, run, row);
    unpack(program_.input, run, row, [table = table_.data()](auto sample, float Rgba<float>::* channel) {
      return table[static_cast<std::size_t>(sample)].*channel;
    });
  };
  evaluate<float>(program_, source, tile, tabulated_steps_, fetch,
                  [&](const Size& position, std::span<const Rgba<float>> row) {
                    pack(output, row, run_in(result, output, position, row.size()));
                  });
}

double largest_error(const Program& program, const Patch& source, const Rect& tile, const Patch& result) {
  const PixelLayout& output = program.output;
  double worst = 0;
  const auto compare = [&](double got, double exact) {
    if (!std::isfinite(exact)) return;
    const double error = std::abs(got - exact) / (output.depth == Depth::F32 ? std::max(1.0, std::abs(exact)) : 1);
    worst = std::isnan(error) ? std::numeric_limits<double>::infinity() : std::max(worst, error);
  };
  evaluate<double>(
      program, source, tile, 0,
      [&](const SourceRun& run, std::span<Rgba<double>> row) { unpack_plainly(program.input, run, row); },
      [&](const Size& position, std::span<const Rgba<double>> row) {
        for_each_sample(output, run_in(result, output, position, row.size()), row, compare);
      });
  return worst;
}

}  // namespace gpuc::image
