#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/hash.hpp"
#include "shader/source.hpp"

namespace gpuc {

struct Define {
  std::string name;
  std::string value = "1";
};

/// An include that a compilation followed, and the text it found there.
struct Dependency {
  IncludeRequest request;
  Digest text;
};

struct Spirv {
  std::vector<std::uint32_t> words;
  std::vector<Dependency> dependencies;
};

/// Runs shaderc on GLSL or HLSL, for Vulkan 1.2. GLSL without #version is taken as 460.
/// Throws "FILE:LINE: what is wrong".
Spirv compile_glsl(const ShaderSource& source, const std::vector<Define>& defines);

/// Whether the shaderc that gpuc was built with accepts uniforms outside blocks.
bool takes_loose_uniforms();

/// Changes whenever compile_glsl might give other words for the same text.
Digest glsl_compiler_identity();

/// With its includes and macros expanded.
std::string preprocess_glsl(const ShaderSource& source, const std::vector<Define>& defines);

}  // namespace gpuc
