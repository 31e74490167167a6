#pragma once

#include "io/colour/colorimetry.hpp"
#include "io/metadata/exif.hpp"

// The colour space that TIFF's and EXIF's own tags declare, as cameras do for Adobe RGB.

namespace gpuc {

/// sRGB if they declare nothing.
Colorimetry colorimetry_of(const Exif& exif);

/// Makes the tags say sRGB.
void declare_srgb(Exif& exif);

}  // namespace gpuc
