#pragma once

#include <array>

#include "base/bytes.hpp"

// Colour spaces from their published numbers, for references that share no code with the product.

namespace gpuc::test {

using Rgb = std::array<double, 3>;

double srgb_decode(double stored);
double srgb_encode(double light);

struct RgbSpace {
  /// The red, green and blue shares of X, Y and Z, adapted to D50.
  std::array<Rgb, 3> to_xyz;
  double gamma = 0;            ///< 0 stands for the sRGB curve.
  std::size_t table_size = 0;  ///< If not 0, the profile holds its curve as this many samples.

  double decode(double stored) const;
  double encode(double light) const;

  /// Linear light in the sRGB primaries, not clipped.
  Rgb to_linear_srgb(const Rgb& stored) const;

  /// As an ICC profile.
  Bytes profile() const;
};

constexpr RgbSpace srgb{{{{0.43607, 0.38515, 0.14307}, {0.22249, 0.71687, 0.06061}, {0.01392, 0.09708, 0.71410}}}};
constexpr RgbSpace display_p3{
    {{{0.51512, 0.29198, 0.15710}, {0.24120, 0.69225, 0.06657}, {-0.00105, 0.04189, 0.78407}}}};
constexpr RgbSpace adobe_rgb{{{{0.60974, 0.20528, 0.14919}, {0.31111, 0.62567, 0.06322}, {0.01947, 0.06087, 0.74457}}},
                             563 / 256.0};
constexpr RgbSpace prophoto{{{{0.79767, 0.13519, 0.03134}, {0.28804, 0.71188, 0.00009}, {0, 0, 0.82491}}}, 461 / 256.0};
constexpr RgbSpace linear_p3{display_p3.to_xyz, 1};

/// An ICC profile for grey pictures.
Bytes grey_profile(double gamma);

/// An ICC profile that holds a table rather than a matrix, for "RGB " or "CMYK". It is linear between its corners,
/// where each channel is empty or full, and has the primaries of `space`.
Bytes table_profile(std::string_view channels, const RgbSpace& space);

}  // namespace gpuc::test
