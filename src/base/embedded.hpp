#pragma once

#include <optional>
#include <span>
#include <string_view>

namespace gpuc {

/// A file that the build compiled into the binary.
struct EmbeddedFile {
  std::string_view name;
  std::string_view text;
};

inline std::optional<std::string_view> find_embedded(std::span<const EmbeddedFile> files, std::string_view name) {
  for (const EmbeddedFile& file : files) {
    if (file.name == name) return file.text;
  }
  return std::nullopt;
}

}  // namespace gpuc
