// Stretches the tones to fill the range. The three channels get one stretch, so hues stay as they are.

#include "image/operation.hpp"

namespace gpuc::image {
namespace {

constexpr double clipped_share = 0.001;
// A flatter picture is mostly noise, or is meant to be flat.
constexpr float narrowest_range = 1.0F / 3;

// The values that are to become black and white.
std::vector<float> measure_levels(std::span<const SamplePoint> sample) {
  if (sample.empty()) return {0, 1};
  std::vector<float> lows;
  std::vector<float> highs;
  for (const auto& [place, c] : sample) {
    lows.push_back(std::min({c.r, c.g, c.b}));
    highs.push_back(std::max({c.r, c.g, c.b}));
  }
  const float black = quantile(lows, clipped_share);
  const float white = quantile(highs, 1 - clipped_share);
  if (white - black >= narrowest_range) return {black, white};
  // The tone that the full stretch would leave in place stays there.
  const float gentler_black = black * (1 - narrowest_range) / (1 - white + black);
  return {gentler_black, gentler_black + narrowest_range};
}

StepPointer stretch_levels(const std::vector<float>& levels, bool clips) {
  const float black = levels[0];
  const float gain = 1 / (levels[1] - black);
  const auto cpu_path = [=]<class Real>(const Run<Real>& run) {
    run.map_colours([&](Real value) {
      const Real stretched = (value - black) * gain;
      return clips ? to_unit(stretched) : std::max(stretched, Real(0));
    });
  };
  return make_step(Step::shader_in("auto_levels", "auto_levels", parameters_of(black, gain, clips)), cpu_path,
                   Step::Scope::Channel);
}

class AutoLevels final : public Operation {
 public:
  AutoLevels() : Operation({.order = 36}) {}

  std::vector<Parameter*> parameters() override { return {&wanted_}; }

  void plan(Plan& plan) const override {
    if (!*wanted_) return;
    const auto step_for = [clips = !plan.facts.unbounded](const auto& levels) { return stretch_levels(levels, clips); };
    plan.add(Analysis{measure_levels, step_for}, plan.perceptual_encoding());
  }

 private:
  Setting<bool> wanted_ = switch_setting("auto-levels", "Stretch the tones to reach black and white");
};

}  // namespace

std::unique_ptr<Operation> make_auto_levels() { return std::make_unique<AutoLevels>(); }

}  // namespace gpuc::image
