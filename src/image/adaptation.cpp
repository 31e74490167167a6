#include "image/adaptation.hpp"

#include <numeric>

namespace gpuc::image {
namespace {

constexpr double sample_points = 40'000;
constexpr std::size_t histogram_bins = 32;

std::vector<Rgba<float>> colours_of(const Array& pixels) {
  const PixelLayout layout = layout_of(pixels);
  std::vector<Rgba<float>> colours(layout.width * layout.height);
  with_samples(pixels, [&]<class Sample>(std::span<Sample> samples) {
    const std::size_t step = layout.has_colour() ? 1 : 0;
    for (std::size_t i = 0; i < colours.size(); ++i) {
      const auto value = [&](std::size_t channel) {
        return static_cast<float>(samples[i * layout.channels + channel] / full_scale<Sample>);
      };
      colours[i] = {value(0), value(step), value(2 * step), layout.has_alpha() ? value(layout.channels - 1) : 1};
    }
  });
  return colours;
}

// Cumulative, and for each channel in turn.
std::vector<float> histogram_of(std::span<const Rgba<float>> colours) {
  std::vector<float> shares;
  for (const auto channel : {&Rgba<float>::r, &Rgba<float>::g, &Rgba<float>::b}) {
    std::array<float, histogram_bins> own{};
    for (const Rgba<float>& colour : colours) {
      const auto bin = static_cast<std::size_t>(to_unit(colour.*channel) * (histogram_bins - 0.5F));
      own.at(bin) += 1 / static_cast<float>(colours.size());
    }
    std::partial_sum(own.begin(), own.end(), std::back_inserter(shares));
  }
  return shares;
}

// By the earth mover's distance between the two.
bool is_same_scene(std::span<const float> before, std::span<const float> now) {
  constexpr float distance_of_a_cut = 0.05F;
  if (before.size() != now.size()) return false;
  float distance = 0;
  for (std::size_t i = 0; i < now.size(); ++i) distance += std::abs(now[i] - before[i]);
  return distance < distance_of_a_cut * static_cast<float>(now.size());
}

// Leaves out those that are mostly transparent, are not numbers, or have been cropped away.
std::vector<SamplePoint> points_for(const AdaptiveStep& step, const View& view, const Size& picture_size,
                                    std::span<const Rgba<float>> colours) {
  const Affine to_picture = step.to_source.inverse().after(view.to_source());
  std::vector<SamplePoint> points;
  points.reserve(colours.size());
  for (std::size_t i = 0; i < colours.size(); ++i) {
    const std::size_t row = i / view.size()[X];
    const auto [x, y] = to_picture({static_cast<double>(i % view.size()[X]) + 0.5, static_cast<double>(row) + 0.5});
    const std::array place{static_cast<float>(x / static_cast<double>(picture_size[X])),
                           static_cast<float>(y / static_cast<double>(picture_size[Y]))};
    const Rgba<float>& c = colours[i];
    if (place[X] == to_unit(place[X]) && place[Y] == to_unit(place[Y]) && c.a >= 0.5F && std::isfinite(c.r + c.g + c.b))
      points.push_back({place, map_colours(c, to_unit<float>)});
  }
  return points;
}

}  // namespace

Program sampling_program(const Program& program) {
  View view = program.view;
  view.crop(program.rects_for({{}, program.passes.back().size})[0]);
  const double spacing = std::sqrt(static_cast<double>(view.size()[X] * view.size()[Y]) / sample_points);
  // An odd step visits every place in a JPEG's blocks, and in a pattern of dithering.
  view.subsample(static_cast<std::size_t>(spacing) | 1);
  const Size size = view.size();
  return {program.input, view, {Pass{size}}, {size[X], size[Y], program.input.channels, program.input.depth}};
}

Array take_sample(const Program& program, const Array& source) {
  const Program sampling = sampling_program(program);
  const PixelLayout& layout = sampling.output;
  const View::Strides strides =
      sampling.view.strides({{}, sampling.view.size()}, {{}, {program.input.width, program.input.height}});
  Array sample = make_pixels(layout);
  for (std::size_t y = 0; y < layout.height; ++y) {
    std::ptrdiff_t pixel = strides.first + narrow<std::ptrdiff_t>(y) * strides.down;
    for (std::size_t x = 0; x < layout.width; ++x, pixel += strides.across)
      source.read(narrow<std::size_t>(pixel) * layout.channels,
                  sample.row(y).subspan(x * layout.pixel_bytes(), layout.pixel_bytes()));
  }
  return sample;
}

// The sample goes through the steps as the picture will, but through no filter.
FrameHistory adapt(Program& program, const Array& sample, const FrameHistory& earlier) {
  const View view = sampling_program(program).view;
  const std::vector<AdaptiveStep> waiting = std::exchange(program.adaptive, {});
  program.has_adapted = true;
  std::vector<Rgba<float>> colours = colours_of(sample);
  FrameHistory history{histogram_of(colours)};
  const bool continues = is_same_scene(earlier.histogram, history.histogram);
  for (Pass& pass : program.passes) {
    for (StepPointer& step : pass.steps) {
      const std::size_t index = history.measures.size();
      if (const AdaptiveStep& next = waiting.at(index); step == next.placeholder) {
        const bool has_earlier = continues && index < earlier.measures.size();
        history.measures.push_back(next.analysis.measure(points_for(next, view, pass.size, colours),
                                                         has_earlier ? earlier.measures[index] : Analysis::Measures()));
        step = next.analysis.step_for(history.measures.back());
        if (index + 1 == waiting.size()) return history;
      }
      step->apply(Run<float>{.pixels = colours});
    }
  }
  return history;
}

}  // namespace gpuc::image
