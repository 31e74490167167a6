#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace gpuc {

/// GLSL text, and the name that errors report it under.
struct ShaderSource {
  enum class Origin { Memory, Embedded, File };

  std::string name;
  std::string text;
  Origin origin = Origin::Memory;
  std::filesystem::path folder = {};  ///< What a File's name is relative to. Empty for the working directory.
  bool zeroes_variables = false;      ///< As WebGL does, for those that are declared with no value.

  /// One of gpuc's own shaders, such as "matmul/plain.comp".
  static ShaderSource embedded(std::string_view name);
  static ShaderSource file(const std::filesystem::path& path);
};

/// An #include line, with enough about the file that holds it to find its target.
struct IncludeRequest {
  std::string target;
  std::string from;
  ShaderSource::Origin origin;
};

/// Looks beside the including file, then among the embedded shaders, so that any kernel can include "common/...".
std::optional<ShaderSource> resolve_include(const IncludeRequest& request, const std::filesystem::path& folder = {});

}  // namespace gpuc
