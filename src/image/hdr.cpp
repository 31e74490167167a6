#include "image/hdr.hpp"

#include "image/conversions.hpp"

namespace gpuc::image {
namespace {

// HLG's system gamma, and the scale to diffuse white. It takes linear light in the sRGB primaries.
StepPointer display_light(const Hdr& hdr) {
  const double exponent = hdr.system_gamma - 1;
  const auto on_cpu = [scale = hdr.scale, exponent]<class Real>(const Run<Real>& run) {
    run.map([&](const Rgba<Real>& c) {
      const Real gain = Real(scale) * power(dot(srgb_luminance, c), Real(exponent));
      return map_colours(c, [&](Real value) { return value * gain; });
    });
  };
  return make_step(Step::shader_in("hdr", "display_light", parameters_of(srgb_luminance, hdr.scale, exponent)), on_cpu);
}

// Reinhard's curve above a knee, reaching 1 at the peak. One gain for all three channels keeps the hue.
StepPointer tone_map(double peak) {
  constexpr double knee = 0.5;
  const double reach = (std::max(peak, 1.0) - knee) / (1 - knee);
  const double lift = 1 / (reach * reach);
  const auto on_cpu = [lift]<class Real>(const Run<Real>& run) {
    run.map([&](const Rgba<Real>& c) {
      const Real brightest = std::max({c.r, c.g, c.b, Real(knee)});
      const Real over = (brightest - Real(knee)) / Real(1 - knee);
      const Real mapped = Real(knee) + Real(1 - knee) * over * (1 + over * Real(lift)) / (1 + over);
      const Real gain = std::min(mapped, Real(1)) / brightest;
      return map_colours(c, [&](Real value) { return to_unit(value * gain); });
    });
  };
  return make_step(Step::shader_in("hdr", "tone_map", parameters_of(knee, lift)), on_cpu);
}

}  // namespace

std::vector<StepPointer> hdr_to_srgb(const Hdr& hdr, bool tone_maps) {
  std::vector steps{conversion::decode_profile(for_each_channel(hdr.curve)),
                    conversion::transform(hdr.primaries.to_srgb()), display_light(hdr)};
  if (tone_maps) steps.push_back(tone_map(hdr.peak));
  steps.push_back(conversion::encode_srgb());
  return steps;
}

}  // namespace gpuc::image
