#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/bytes.hpp"

// The kinds of picture that we know and do not read. Each function gives the message that refuses one by name.

namespace gpuc {

/// By the first 18 bytes of a file.
std::optional<std::string> refusal_by_signature(ByteView start);

/// By an extension in lower case, without the dot.
std::optional<std::string> refusal_by_extension(std::string_view extension);

/// Most camera raw is TIFF, whose first image is then only a thumbnail. The name may be any path.
std::optional<std::string> refusal_of_raw_tiff(ByteView file, std::string_view name);

}  // namespace gpuc
