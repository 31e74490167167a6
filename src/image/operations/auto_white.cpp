// Removes a colour cast. Each classic estimate of the light's colour is fooled by some scenes, so this corrects only
// what four of them agree on; docs/photos.md has the formula.

#include "image/operation.hpp"

namespace gpuc::image {
namespace {

// Red and blue against green, in stops.
using Cast = std::array<double, 2>;
using Colours = std::vector<Triple>;

constexpr float blown_level = 0.98F;
constexpr double largest_cast = 1.5;

// The floor keeps the noise of black from counting as colour.
Cast cast_of(const Triple& light) {
  constexpr double floor = 1e-3;
  return {std::log2((light[0] + floor) / (light[1] + floor)), std::log2((light[2] + floor) / (light[1] + floor))};
}

double dot_of(const Cast& a, const Cast& b) { return a[0] * b[0] + a[1] * b[1]; }

// Finlayson and Trezzi: the scene's Minkowski norm is grey.
Cast shades_of_grey(const Colours& colours) {
  Triple norm{};
  for (std::size_t channel = 0; channel < 3; ++channel) {
    for (const Triple& c : colours) norm[channel] += c[channel] * c[channel] * c[channel] * c[channel];
    norm[channel] = std::pow(norm[channel] / static_cast<double>(colours.size()), 0.25);
  }
  return cast_of(norm);
}

// Van de Weijer and others: the differences between neighbours are grey.
Cast grey_edge(const Colours& colours) {
  Triple norm{};
  for (std::size_t channel = 0; channel < 3; ++channel) {
    for (std::size_t i = 1; i < colours.size(); ++i) {
      const double difference = colours[i][channel] - colours[i - 1][channel];
      norm[channel] += difference * difference;
    }
    norm[channel] = std::sqrt(norm[channel] / static_cast<double>(colours.size()));
  }
  return cast_of(norm);
}

// Land: the brightest things are white. A pixel whose every channel is blown says nothing.
Cast white_patch(std::span<const SamplePoint> sample) {
  const auto brightest = [&](float Rgba<float>::* channel) {
    std::vector<float> values;
    for (const auto& [place, c] : sample) {
      if (std::min({c.r, c.g, c.b}) < blown_level) values.push_back(c.*channel);
    }
    return quantile(values, 0.995);
  };
  return cast_of({brightest(&Rgba<float>::r), brightest(&Rgba<float>::g), brightest(&Rgba<float>::b)});
}

// The cluster of colours that is nearest to grey is grey. Mean shift finds it.
Cast nearest_grey(const Colours& colours) {
  constexpr double bandwidth = 0.25;
  constexpr int iterations = 8;
  std::vector<Cast> casts(colours.size());
  std::ranges::transform(colours, casts.begin(), cast_of);
  Cast mode{};
  for (int i = 0; i < iterations; ++i) {
    Cast sum{};
    double weights = 1e-9;
    for (std::size_t j = 0; j < casts.size(); ++j) {
      const Cast offset{casts[j][0] - mode[0], casts[j][1] - mode[1]};
      const double distance = bandwidth * bandwidth + dot_of(offset, offset);
      const double weight = (colours[j][0] + colours[j][1] + colours[j][2]) / (distance * distance);
      sum = {sum[0] + weight * casts[j][0], sum[1] + weight * casts[j][1]};
      weights += weight;
    }
    mode = {sum[0] / weights, sum[1] / weights};
  }
  return mode;
}

// No light would make grey look like this, so it is the colour of a thing.
bool is_vivid(const SamplePoint& point) {
  constexpr double least_stops = 2;
  const Cast cast = cast_of({point.colour.r, point.colour.g, point.colour.b});
  return dot_of(cast, cast) >= least_stops * least_stops;
}

std::vector<float> measure_cast(std::span<const SamplePoint> all) {
  constexpr std::size_t least_percent = 2;
  constexpr double reach = 1.5;  // Beyond the most cautious estimate.
  std::vector<SamplePoint> sample;
  std::ranges::remove_copy_if(all, std::back_inserter(sample), is_vivid);
  Colours colours;
  for (const auto& [place, c] : sample) {
    if (std::max({c.r, c.g, c.b}) < blown_level) colours.push_back({c.r, c.g, c.b});
  }
  if (100 * colours.size() <= least_percent * all.size()) return {0, 0};
  const std::array estimates{shades_of_grey(colours), grey_edge(colours), white_patch(sample), nearest_grey(colours)};
  const auto median_of = [&](std::size_t part) {
    std::array values{estimates[0][part], estimates[1][part], estimates[2][part], estimates[3][part]};
    std::ranges::sort(values);
    return (values[1] + values[2]) / 2;
  };
  const Cast median{median_of(0), median_of(1)};
  const double squared_length = dot_of(median, median) + 1e-9;
  double share = std::min(1.0, largest_cast / std::sqrt(squared_length));
  for (const Cast& estimate : estimates)
    share = std::clamp(reach * dot_of(estimate, median) / squared_length, 0.0, share);
  return parameters_of(share * median[0], share * median[1]);
}

StepPointer remove_cast(const std::vector<float>& cast, const Triple& luminance, bool clips) {
  const Rgba<double> balance{std::exp2(-cast[0]), 1, std::exp2(-cast[1]), 1};
  const double level = dot(luminance, balance);
  const Triple gains{balance.r / level, balance.g / level, balance.b / level};
  const auto cpu_path = [gains, clips]<class Real>(const Run<Real>& run) {
    run.map([&](const Rgba<Real>& c) {
      // A blown highlight is white under any light, so the correction fades out towards it.
      const Real whiteness = clips ? to_unit(2 * std::min(c.r, std::min(c.g, c.b)) - 1) : 0;
      const auto scaled = [&](Real value, double gain) {
        return value * (Real(gain) + Real(1 - gain) * whiteness * whiteness);
      };
      return Rgba<Real>{scaled(c.r, gains[0]), scaled(c.g, gains[1]), scaled(c.b, gains[2]), c.a};
    });
    if (clips) run.map_colours([](Real value) { return to_unit(value); });
  };
  return make_step(Step::shader_in("auto_white", "auto_white", parameters_of(gains, clips)), cpu_path);
}

class AutoWhite final : public Operation {
 public:
  AutoWhite() : Operation({.order = 35}) {}

  std::vector<Parameter*> parameters() override { return {&wanted_}; }

  void plan(Plan& plan) const override {
    if (!*wanted_) return;
    const auto step_for = [luminance = plan.space().luminance, clips = !plan.facts.unbounded](const auto& cast) {
      return remove_cast(cast, luminance, clips);
    };
    const auto measure = [](auto sample, const auto& earlier) { return eased(measure_cast(sample), earlier); };
    plan.add(Analysis{measure, step_for}, Encoding::Linear);
  }

 private:
  Setting<bool> wanted_ = switch_setting("auto-white", "Remove a colour cast");
};

}  // namespace

std::unique_ptr<Operation> make_auto_white() { return std::make_unique<AutoWhite>(); }

}  // namespace gpuc::image
