#pragma once

#include "io/metadata/exif.hpp"
#include "io/metadata/metadata.hpp"
#include "io/metadata/xmp.hpp"

// Each of these removes where a picture was taken from one kind of metadata, and with it whatever cannot be checked for
// that. It returns whether it saw a position.

namespace gpuc {

bool remove_position(Exif& exif);
bool remove_position(Xmp& xmp);
bool remove_position(std::vector<TextEntry>& texts);
bool remove_iptc_position(Bytes& records);

}  // namespace gpuc
