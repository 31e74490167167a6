#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace gpuc {

/// A shader's code, the name that errors report it under, and how it is to be read.
struct ShaderSource {
  enum class Origin { Memory, Embedded, File };
  enum class Language { Glsl, Hlsl, Spirv };

  std::string name;
  std::string text;  ///< For SPIR-V, the module's bytes.
  Origin origin = Origin::Memory;
  std::filesystem::path folder = {};  ///< What a File's name is relative to. Empty for the working directory.
  Language language = Language::Glsl;
  std::string entry = {};         ///< The function to run. Empty for the only one, or else "main".
  bool allows_opengl = false;     ///< GLSL may have uniforms outside blocks, and leave out binding numbers.
  bool zeroes_variables = false;  ///< As WebGL does, for those that are declared with no value.
  bool has_final_loop = false;    ///< See LoopCheck.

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
