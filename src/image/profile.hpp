#pragma once

#include <optional>
#include <vector>

#include "formats/image/image.hpp"
#include "image/colour.hpp"

// ICC profiles, through Little CMS.

namespace gpuc::image {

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

  /// Both take 0..1.
  double evaluate(double x) const;
  double invert(double y) const;
};

/// An RGB space that curves and a matrix describe. The default is sRGB.
struct ColourSpace {
  std::optional<std::array<ToneCurve, 3>> curves;  ///< None for the sRGB curve.
  Triple luminance = srgb_luminance;
  std::optional<Matrix> to_srgb;  ///< In linear light. None for the sRGB primaries.
};

struct Profile {
  enum class Kind {
    Shaper,    ///< Curves and a matrix, so `space` says it all. A picture with no profile counts as this.
    Other,     ///< To work on its colours, convert it first.
    Unusable,  ///< Damaged, or for other channels than the picture has.
  };
  Kind kind = Kind::Shaper;
  ColourSpace space = {};
};

Profile read_profile(const Image& image);

/// Converts CMYK, with or without a profile, or a picture whose profile is of kind Other. Grey stays grey.
Pixels convert_to_srgb(const Image& image, std::size_t threads);

Matrix inverse_of(const Matrix& matrix);

}  // namespace gpuc::image
