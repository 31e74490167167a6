#pragma once

#include "io/metadata/metadata.hpp"

// The facts that scripts ask of a picture's metadata, from whichever kind of it has them.

namespace gpuc {

/// In ISO 8601, such as 2024-05-01T12:30:00, with the offset from UTC if the file gives one.
std::optional<std::string> date_taken(const Metadata& metadata);

/// Whether there is a position that MetadataPolicy::NoGps would remove.
bool has_position(Metadata metadata);

}  // namespace gpuc
