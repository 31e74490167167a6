#pragma once

#include <optional>
#include <string>
#include <string_view>

// On a command line, @NAME is a buffer that the server keeps.

namespace gpuc {

/// Up to 64 letters, digits, _ and -.
bool is_buffer_name(std::string_view name);

/// "weights" for "@weights", and nothing for any other kind of path.
std::optional<std::string> buffer_name(const std::string& path);

/// For an output that can only be a file. Throws a usage error if the path names a buffer.
void refuse_buffer_as_file(const std::string& path);

}  // namespace gpuc
