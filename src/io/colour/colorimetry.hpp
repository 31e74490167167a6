#pragma once

#include <optional>
#include <span>

#include "io/colour/matrix.hpp"
#include "io/colour/tone_curve.hpp"

// An RGB space given by numbers, which is how a file without an ICC profile declares one.

namespace gpuc {

/// CIE 1931.
struct Chromaticity {
  double x = 0;
  double y = 0;

  /// With a luminance of 1.
  Triple xyz() const { return {x / y, 1, (1 - x - y) / y}; }
  bool could_be_white() const { return x > 0.1 && y > 0.1 && x + y < 0.95; }
};

constexpr Chromaticity d50{0.3457, 0.3585};
constexpr Chromaticity d65{0.3127, 0.3290};

struct Primaries {
  Chromaticity red;
  Chromaticity green;
  Chromaticity blue;
  Chromaticity white;

  /// From x and y of red, green, blue and white. Gives nothing if they span no colour space: writers leave zeros for
  /// "unknown".
  static std::optional<Primaries> from(std::span<const double> numbers);

  /// To the three decimals that files commonly hold.
  bool are_srgb() const;

  /// In linear light, with the white adapted.
  Matrix3 to_srgb() const;
};

constexpr Primaries srgb_primaries{{0.64, 0.33}, {0.30, 0.60}, {0.15, 0.06}, d65};

/// From XYZ to linear sRGB, adapted by Bradford's method so that `white` becomes sRGB's.
Matrix3 xyz_to_srgb(const Chromaticity& white);

struct Colorimetry {
  Primaries primaries = srgb_primaries;
  std::optional<ToneCurves> curves = {};  ///< None for the usual: sRGB's for integers, and linear for floats.

  /// `gammas` are the exponents from stored values to light; those that no display could have count as absent.
  /// Writers say 2.2 when they mean sRGB, so with sRGB's primaries that is what it becomes.
  static Colorimetry with_gamma(const std::optional<Primaries>& primaries, const Triple& gammas);

  bool is_srgb() const { return !curves && primaries.are_srgb(); }
};

}  // namespace gpuc
