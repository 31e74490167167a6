#pragma once

#include "io/metadata/exif.hpp"
#include "io/metadata/metadata.hpp"
#include "io/metadata/xmp.hpp"

// Each of these removes the geographic position from one kind of metadata. It also removes opaque data, such as a maker
// note, that could hide one. It returns whether it recognised a position.

namespace gpuc {

bool remove_position(Exif& exif);
bool remove_position(Xmp& xmp);
bool remove_position(std::vector<TextEntry>& texts);
bool remove_iptc_position(Bytes& records);

}  // namespace gpuc
