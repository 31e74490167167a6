// Exposure and the five sliders; docs/imgproc.md has the formulas.

#include "image/operation.hpp"

namespace gpuc::image {
namespace {

constexpr Range<double> slider{0, 1, 0.5};

double centred(const Setting<double>& setting) { return 2 * *setting - 1; }

// The sliders, in the terms that the formulas use. 1 changes nothing.
struct Grading {
  Triple gains;
  Triple luminance;
  double exponent;
  double slope;
  double saturation;
  bool clips;

  bool shapes_tones() const { return exponent != 1 || slope != 1 || saturation != 1; }

  template <class Real>
  void operator()(const Run<Real>& run) const {
    run.map([&](const Rgba<Real>& c) {
      return Rgba<Real>{c.r * Real(gains[0]), c.g * Real(gains[1]), c.b * Real(gains[2]), c.a};
    });
    if (clips) run.map_colours([](Real c) { return to_unit(c); });
    if (!shapes_tones()) return;

    if (exponent != 1) run.map_colours([p = Real(exponent)](Real c) { return power(c, p); });
    // The S-curve is measured from the nearer end, since 2e - 1 would round the deepest shadows away.
    run.map_colours([k = Real(slope)](Real c) {
      const Real e = linear_to_srgb(c);
      const Real gap = std::min(e, 1 - e);
      const Real bent = gap / (1 + (k - 1) * (1 - 2 * gap));
      return e < Real(0.5) ? bent : 1 - bent;
    });
    if (saturation == 1) return;
    run.map([&](const Rgba<Real>& e) {
      const Real grey =
          linear_to_srgb(dot(luminance, map_colours(e, [](Real value) { return srgb_to_linear(value); })));
      return map_colours(e, [&](Real value) { return to_unit(grey + (value - grey) * Real(saturation)); });
    });
  }
};

class Grade final : public Operation {
 public:
  Grade() : Operation({.order = 40, .colour_only = true}) {}

  std::vector<Parameter*> parameters() override {
    return {&exposure_, &temperature_, &tint_, &brightness_, &contrast_, &saturation_};
  }

  void plan(Plan& plan) const override {
    Grading grading{.luminance = plan.space().luminance,
                    .exponent = std::exp2(-centred(brightness_)),
                    .slope = std::exp2(centred(contrast_)),
                    .saturation = 2 * *saturation_};
    const bool tints = centred(temperature_) != 0 || centred(tint_) != 0;
    if (!tints && *exposure_ == 0 && !grading.shapes_tones()) return;

    const Rgba<double> balance{std::exp2(centred(temperature_) / 2), std::exp2(-centred(tint_) / 2),
                               std::exp2(-centred(temperature_) / 2), 1};
    const double gain = std::exp2(*exposure_) / dot(grading.luminance, balance);
    grading.gains = {balance.r * gain, balance.g * gain, balance.b * gain};
    grading.clips = grading.shapes_tones() || !plan.facts.unbounded;

    const auto& [gains, luminance, exponent, slope, saturation, clips] = grading;
    const Step::Shader shader = Step::shader_in(
        "grade", "grade", parameters_of(gains, luminance, exponent, slope, saturation, clips, grading.shapes_tones()));
    const Step::Scope scope = saturation == 1 ? Step::Scope::Channel : Step::Scope::Pixel;
    plan.add(make_step(shader, grading, scope), Encoding::Linear,
             grading.shapes_tones() ? Encoding::Srgb : Encoding::Linear);
    plan.facts.coloured |= tints;
  }

 private:
  Setting<double> exposure_ = number_setting("exposure", "In stops; 0 changes nothing", {-20, 20, 0});
  Setting<double> temperature_ = number_setting("temperature", "Above 0.5 is warmer", slider);
  Setting<double> tint_ = number_setting("tint", "Above 0.5 is more magenta", slider);
  Setting<double> brightness_ = number_setting("brightness", "Above 0.5 lifts the mid-tones, clipping nothing", slider);
  Setting<double> contrast_ = number_setting("contrast", "Above 0.5 is steeper, clipping nothing", slider);
  Setting<double> saturation_ = number_setting("saturation", "0 is grey; 0.5 changes nothing", slider);
};

}  // namespace

std::unique_ptr<Operation> make_grade() { return std::make_unique<Grade>(); }

}  // namespace gpuc::image
