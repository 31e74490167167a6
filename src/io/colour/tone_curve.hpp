#pragma once

#include <array>
#include <functional>
#include <vector>

namespace gpuc {

/// From a stored value to linear light: by a table if there is one, else (ax + b)^g + e from d up, and cx + f below.
struct ToneCurve {
  double g = 1;
  double a = 1;
  double b = 0;
  double c = 0;
  double d = 0;
  double e = 0;
  double f = 0;
  std::vector<float> table = {};  ///< Never falling.

  static ToneCurve srgb() { return {2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045}; }

  /// Samples a rising function over 0..1, finely enough for 16 bits.
  static ToneCurve tabulate(const std::function<double(double)>& function);

  /// Both take 0..1.
  double evaluate(double x) const;
  double invert(double y) const;

  /// The largest difference in linear light.
  double distance_from(const ToneCurve& other) const;
};

/// For red, green and blue.
using ToneCurves = std::array<ToneCurve, 3>;

inline ToneCurves for_each_channel(const ToneCurve& curve) { return {curve, curve, curve}; }

}  // namespace gpuc
