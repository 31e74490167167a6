#include "pendulum/drawing.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

#include "base/checked.hpp"
#include "base/parallel.hpp"

namespace gpuc::pendulum {
namespace {

// The same as in shaders/pendulum/draw.comp.
constexpr double arm_share = 0.375;  // Of a pendulum's dots, for each arm. The bob gets the rest.
constexpr double weight_per_dot = 60;

// x + iy, with y down.
using Point = std::complex<double>;

Point downwards(double angle) { return {std::sin(angle), std::cos(angle)}; }

// The golden-ratio sequence: any run of consecutive numbers is spread evenly over 0..1.
double golden(std::size_t number) { return static_cast<std::uint32_t>(number * 2654435769U) / 0x1p32; }

std::array<std::uint32_t, 3> colour_at(double position) {
  const auto hue = [&](double peak) { return std::max(1 - std::abs(2.4 * position - 0.2 - peak), 0.0) + 0.08; };
  const auto weight = [&](double peak) {
    return static_cast<std::uint32_t>(std::lround(weight_per_dot * hue(peak) / (hue(0) + hue(1) + hue(2))));
  };
  return {weight(0), weight(1), weight(2)};
}

}  // namespace

Viewport::Viewport(const Ensemble& pendulums, const Grid& picture) : ensemble(narrow<std::uint32_t>(pendulums.count)) {
  constexpr std::size_t smooth_up_to = 2 * mebibyte;
  const std::size_t supersampling = picture.width * picture.height <= smooth_up_to ? 2 : 1;
  size = {narrow<std::uint32_t>(picture.width * supersampling), narrow<std::uint32_t>(picture.height * supersampling)};
  pivot = {static_cast<float>(size[0]) / 2, static_cast<float>(size[1]) / 2};
  const float radius = std::min(pivot[0], pivot[1]);
  bob_radius = std::max(radius / 100, std::min(radius / 25, 3.0F));
  scale = (radius - 2 * bob_radius) / static_cast<float>(pendulums.reach());

  const auto unbroken = static_cast<std::size_t>(radius * 6) + 1;
  const std::size_t affordable = std::min(std::size_t{size[0]} * size[1] * 16, 64 * mebibyte) / pendulums.count;
  dots = narrow<std::uint32_t>(std::clamp<std::size_t>(affordable, 1, unbroken));
}

AccumulationBuffer zeroed_sums(const Viewport& viewport) {
  return AccumulationBuffer(checked_product(viewport.size[0], viewport.size[1], 3U));
}

void draw_on_cpu(const States& states, std::size_t first, const Viewport& viewport, AccumulationBuffer& sums) {
  for (std::size_t i = 0; i < states.size(); ++i) {
    const Reading reading = states[i];
    const Point upper = viewport.scale * reading.lengths[0] * downwards(reading.motion[0]);
    const Point lower = viewport.scale * reading.lengths[1] * downwards(reading.motion[1]);
    const auto colour = colour_at((static_cast<double>(first + i) + 0.5) / viewport.ensemble);
    for (std::uint32_t dot = 0; dot < viewport.dots; ++dot) {
      const double along = (dot + golden(first + i)) / viewport.dots / arm_share;
      Point at = Point(viewport.pivot[0], viewport.pivot[1]) + upper * std::min(along, 1.0) +
                 lower * std::clamp(along - 1, 0.0, 1.0);
      if (along > 2) {
        const double around = 2 * std::numbers::pi * (golden(((first + i) * viewport.dots + dot) * 7) - 0.5);
        at += viewport.bob_radius * std::sqrt((along - 2) / (1 / arm_share - 2)) * downwards(around);
      }
      const bool inside =
          at.real() >= 0 && at.imag() >= 0 && at.real() < viewport.size[0] && at.imag() < viewport.size[1];
      if (!inside) continue;
      const std::size_t point =
          static_cast<std::size_t>(at.imag()) * viewport.size[0] + static_cast<std::size_t>(at.real());
      for (std::size_t channel = 0; channel < 3; ++channel) sums[3 * point + channel] += colour.at(channel);
    }
  }
}

Array tone_map(const AccumulationBuffer& sums, const Viewport& viewport, const Grid& picture) {
  const std::size_t supersampling = viewport.size[0] / picture.width;
  // What one arm of half the reach leaves in a pixel that it crosses.
  const double one_arm = weight_per_dot * viewport.dots * arm_share * static_cast<double>(supersampling) /
                         (std::min(viewport.pivot[0], viewport.pivot[1]) / 2);
  // Faint traces are kept darker in a large ensemble, which leaves room to tell the dense parts apart.
  const double log_count = std::log1p(viewport.ensemble);
  const double one_alone = 0.1 + 0.9 / (1 + log_count * log_count / 8);

  const Array pixels = make_pixels({picture.width, picture.height, 3});
  parallel_ranges(picture.height, 128, available_threads(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin * picture.width; i < end * picture.width; ++i) {
      std::array<double, 3> sum{};
      for (std::size_t part = 0; part < supersampling * supersampling; ++part) {
        const std::size_t point = (i / picture.width * supersampling + part / supersampling) * viewport.size[0] +
                                  i % picture.width * supersampling + part % supersampling;
        for (std::size_t channel = 0; channel < 3; ++channel) sum.at(channel) += sums[3 * point + channel];
      }
      const double arms = (sum[0] + sum[1] + sum[2]) / one_arm;
      const double light = arms < 1 ? one_alone * std::sqrt(arms) : one_alone + 1.3 * std::log(arms) / (log_count + 2);
      const double strongest = std::max({sum[0], sum[1], sum[2], 1.0});
      for (std::size_t channel = 0; channel < 3; ++channel) {
        const double level = std::min(light * std::sqrt(sum.at(channel) / strongest), 1.0);
        pixels.bytes()[3 * i + channel] = static_cast<std::uint8_t>(std::lround(255 * level));
      }
    }
  });
  return pixels;
}

}  // namespace gpuc::pendulum
