#pragma once

#include <optional>

#include "base/bytes.hpp"
#include "io/colour/colorimetry.hpp"

namespace gpuc {

struct Image;

/// What the channels before any alpha hold.
enum class ColourModel {
  Rgb,   ///< Or grey, if there is one.
  Cmyk,  ///< Amounts of ink.
  Lab,   ///< CIE L*a*b*, or L* alone. Integers span 0 to 100 and -128 to 128; floats are the numbers themselves.
};

/// High dynamic range. Light is counted in units of diffuse white, which BT.2408 puts at 203 cd/m2.
struct Hdr {
  static constexpr double white_nits = 203;

  Primaries primaries;
  ToneCurve curve;  ///< To light from 0 to 1.
  double scale;     ///< What that 1 stands for.
  double peak;      ///< The brightest that the picture gets.
  /// HLG's curve gives the scene's light, and a display raises its luminance to this power. It is 1 for PQ.
  double system_gamma;
};

/// What a picture's samples mean, in whichever way its file said so. The default is sRGB, and linear for floats.
struct ColourSpace {
  ColourModel model = ColourModel::Rgb;
  Bytes icc = {};               ///< The file's profile, or one made from the numbers that it gave instead.
  std::optional<Hdr> hdr = {};  ///< It overrides the profile.
  Chromaticity lab_white = d50;
};

/// Completes the colour space of a picture whose decoder has set the model. Of all that its metadata declares, code
/// points come first, then an ICC profile, then the format's own numbers, and last EXIF.
ColourSpace declared_colour_space(const Image& image);

}  // namespace gpuc
