#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "base/embedded.hpp"
#include "base/profiler.hpp"
#include "shader/disk_cache.hpp"
#include "shader/glsl.hpp"
#include "shader/memo.hpp"
#include "shader/reflection.hpp"

namespace gpuc {

struct CompiledShader {
  Spirv spirv;
  Digest digest;  ///< Of the SPIR-V.
  Reflection reflection;
};

/// Turns a shader into reflected SPIR-V, from memory or disk where it can, so that a warm cache never starts shaderc.
/// An entry serves only while every file it included still reads the same. Thread-safe.
class ShaderCompiler {
 public:
  /// `precompiled` holds what precompile() gave when the program was built.
  /// It and the profiler, which may be null, must outlive the compiler.
  explicit ShaderCompiler(DiskCache cache, Profiler* profiler = nullptr, std::span<const EmbeddedFile> precompiled = {})
      : cache_(std::move(cache)), profiler_(profiler), precompiled_(precompiled) {}

  /// Gives a name and bytes under which a later compiler will find the shader.
  static std::pair<std::string, Bytes> precompile(const ShaderSource& source, const std::vector<Define>& defines);

  std::shared_ptr<const CompiledShader> compile(const ShaderSource& source, const std::vector<Define>& defines = {});

 private:
  Spirv load_or_compile(const Digest& key, const ShaderSource& source, const std::vector<Define>& defines) const;

  DiskCache cache_;
  Profiler* profiler_;
  std::span<const EmbeddedFile> precompiled_;
  Memo<CompiledShader> compiled_;
};

}  // namespace gpuc
