// Stretches the tones to fill the range. The three channels get one stretch, so hues stay as they are.

#include "image/operation.hpp"

namespace gpuc::image {
namespace {

constexpr double clipped_share = 0.001;
constexpr double most_clipped_share_in_a_stream = 0.01;
// A flatter picture is mostly noise, or is meant to be flat.
constexpr float narrowest_range = 1.0F / 3;

// In a wide gamut, even vivid colours keep clear of the ends of the range. They do not call for a stretch.
Rgba<float> with_srgb_primaries(const Rgba<float>& stored, const std::optional<Matrix3>& to_srgb) {
  if (!to_srgb) return stored;
  const Rgba<float> light = map_colours(stored, srgb_to_linear<float>);
  const auto channel = [&](const Triple& row) { return linear_to_srgb(to_unit(dot(row, light))); };
  return {channel((*to_srgb)[0]), channel((*to_srgb)[1]), channel((*to_srgb)[2]), stored.a};
}

Analysis::Measures with_limited_gain(float black, float white) {
  if (white - black >= narrowest_range) return {black, white};
  // The tone that the full stretch would leave in place stays there.
  const float gentler_black = black * (1 - narrowest_range) / (1 - white + black);
  return {gentler_black, gentler_black + narrowest_range};
}

// The values that are to become black and white.
Analysis::Measures measure_levels(const std::optional<Matrix3>& to_srgb, std::span<const SamplePoint> sample,
                                  const Analysis::Measures& earlier) {
  if (sample.empty()) return {0, 1};
  std::vector<float> lows;
  std::vector<float> highs;
  for (const auto& [place, own] : sample) {
    const Rgba<float> srgb = with_srgb_primaries(own, to_srgb);
    const auto [low, high] = std::minmax({own.r, own.g, own.b, srgb.r, srgb.g, srgb.b});
    lows.push_back(low);
    highs.push_back(high);
  }
  const Analysis::Measures levels =
      eased(with_limited_gain(quantile(lows, clipped_share), quantile(highs, 1 - clipped_share)), earlier);
  // An average lags behind a fade, which it must not clip.
  return {std::min(levels[0], quantile(lows, most_clipped_share_in_a_stream)),
          std::max(levels[1], quantile(highs, 1 - most_clipped_share_in_a_stream))};
}

StepPointer stretch_levels(const Analysis::Measures& levels) {
  const float black = levels[0];
  const float gain = 1 / (levels[1] - black);
  const auto cpu_path = [=]<class Real>(const Run<Real>& run) {
    run.map_colours([&](Real value) { return to_unit((value - black) * gain); });
  };
  return make_step(Step::shader_in("auto_levels", "auto_levels", parameters_of(black, gain)), cpu_path,
                   Step::Scope::Channel);
}

class AutoLevels final : public Operation {
 public:
  AutoLevels() : Operation({.order = 36}) {}

  std::vector<Parameter*> parameters() override { return {&wanted_}; }

  void plan(Plan& plan) const override {
    if (*wanted_)
      plan.add(Analysis{std::bind_front(measure_levels, plan.space().to_srgb), stretch_levels},
               plan.perceptual_encoding());
  }

 private:
  Setting<bool> wanted_ = switch_setting("auto-levels", "Stretch the tones to reach black and white");
};

}  // namespace

std::unique_ptr<Operation> make_auto_levels() { return std::make_unique<AutoLevels>(); }

}  // namespace gpuc::image
