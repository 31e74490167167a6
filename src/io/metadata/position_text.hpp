#pragma once

#include <string_view>

// Recognises a position on the Earth in metadata that is free text. In doubt, these say yes.

namespace gpuc {

/// Whether a key or a property's name is one for coordinates, such as "GPSLatitude", "geo:lat" or "LRFTargetLon".
bool names_a_position(std::string_view name);

/// Whether the text holds coordinates: a pair in decimal degrees, degrees and minutes, UTM, a plus code, or a number
/// after a word such as "lat". Place names do not count. It may be in any encoding in which ASCII's characters are
/// their own bytes, or in UTF-16.
bool mentions_a_position(std::string_view text);

/// Whether the whole text is one number, as fine as a latitude or longitude that has a property to itself.
bool could_be_a_coordinate(std::string_view text);

/// Whether it holds binary data as hexadecimal or Base64, which could be anything.
bool holds_encoded_data(std::string_view text);

}  // namespace gpuc
