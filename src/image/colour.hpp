#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>

#include "io/colour/matrix.hpp"

// Colour arithmetic for the CPU paths, in float for speed and in double as the reference. It has no branches that a
// compiler could not turn into selections, so loops over it vectorise.

namespace gpuc::image {

template <class Real>
struct Rgba {
  Real r;
  Real g;
  Real b;
  Real a;
};

constexpr Triple srgb_luminance{0.2126, 0.7152, 0.0722};

/// 0 for a base that is not positive.
inline double power(double base, double exponent) { return base > 0 ? std::pow(base, exponent) : 0; }

/// The same to a few parts in 10^7. libm's would be a call for each value.
inline float power(float base, float exponent) {
  constexpr std::int32_t root_half = 0x3f3504f3;
  const std::int32_t whole = (std::bit_cast<std::int32_t>(std::max(base, 1e-30F)) - root_half) >> 23;
  const auto mantissa = std::bit_cast<float>(std::bit_cast<std::int32_t>(std::max(base, 1e-30F)) - whole * (1 << 23));
  const float t = (mantissa - 1) / (mantissa + 1);  // log(m) = 2 artanh(t)
  const float s = t * t;
  const float logarithm =
      static_cast<float>(whole) + t * (2.88539008F + s * (0.96179669F + s * (0.57707802F + s * 0.42345F)));

  const float wanted = std::min(std::max(logarithm * exponent, -126.0F), 127.0F);
  const auto biased = static_cast<std::int32_t>(wanted + 127.5F);
  const float f = wanted - static_cast<float>(biased - 127);
  const float fraction =
      1 + f * (std::numbers::ln2_v<float> +
               f * (0.24022651F + f * (0.05550411F + f * (0.00961813F + f * (0.00133336F + f * 0.00015404F)))));
  return base > 0 ? fraction * std::bit_cast<float>(biased << 23) : 0;
}

template <class Real>
Real srgb_to_linear(Real e) {
  const Real curved = power(e * Real(1 / 1.055) + Real(0.055 / 1.055), Real(2.4));
  return e > Real(0.04045) ? curved : e * Real(1 / 12.92);
}

template <class Real>
Real linear_to_srgb(Real c) {
  const Real curved = Real(1.055) * power(c, Real(1 / 2.4)) - Real(0.055);
  return c > Real(0.0031308) ? curved : c * Real(12.92);
}

/// Into 0..1, with NaN as 0.
template <class Real>
Real to_unit(Real value) {
  const Real positive = value > 0 ? value : 0;
  return positive < 1 ? positive : 1;
}

template <class Real>
Real dot(const Triple& weights, const Rgba<Real>& c) {
  return Real(weights[0]) * c.r + Real(weights[1]) * c.g + Real(weights[2]) * c.b;
}

template <class Real, class Function>
Rgba<Real> map_colours(const Rgba<Real>& c, const Function& function) {
  return {function(c.r), function(c.g), function(c.b), c.a};
}

template <class Real>
Rgba<Real> unpremultiplied(const Rgba<Real>& c) {
  const Real inverse = 1 / c.a;
  const Real scale = c.a > Real(1e-6) ? inverse : 0;
  return map_colours(c, [&](Real value) { return value * scale; });
}

}  // namespace gpuc::image
