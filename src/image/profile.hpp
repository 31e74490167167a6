#pragma once

#include <optional>

#include "image/colour.hpp"
#include "io/codecs/image.hpp"

// What a picture's colour space lets the passes do, and the conversions that they cannot do themselves.

namespace gpuc::image {

/// An RGB space that curves and a matrix describe. The default is sRGB.
struct WorkingSpace {
  std::optional<ToneCurves> curves;  ///< None for the sRGB curve.
  Triple luminance = srgb_luminance;
  std::optional<Matrix3> to_srgb;  ///< In linear light. None for the sRGB primaries.
};

struct Profile {
  enum class Kind {
    Shaper,    ///< Curves and a matrix, so `space` says it all. A picture with no profile counts as this.
    Other,     ///< To work on its colours, convert it first.
    Unusable,  ///< Damaged, or for other channels than the picture has.
  };
  Kind kind = Kind::Shaper;
  WorkingSpace space = {};
};

Profile read_profile(const Image& image);

/// The picture's layout as grey or RGB, which differs from its own only for CMYK.
PixelLayout layout_without_ink(const Image& image);

/// Converts a picture whose profile is of kind Other: CMYK, Lab, or a profile made of tables. Grey stays grey, and
/// floats come out through the sRGB curve too.
Array convert_to_srgb(const Image& image, std::size_t threads);

}  // namespace gpuc::image
