#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <vector>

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

/// Turns GLSL into reflected SPIR-V, from memory or disk where it can, so that a warm cache never starts shaderc.
/// An entry serves only while every file it included still reads the same. Thread-safe.
class ShaderCompiler {
 public:
  explicit ShaderCompiler(DiskCache cache, Profiler* profiler = nullptr)
      : cache_(std::move(cache)), profiler_(profiler) {}

  std::shared_ptr<const CompiledShader> compile(const ShaderSource& source, const std::vector<Define>& defines = {});

 private:
  Spirv load_or_compile(const Digest& key, const ShaderSource& source, const std::vector<Define>& defines) const;

  DiskCache cache_;
  Profiler* profiler_;
  Memo<CompiledShader> compiled_;
};

}  // namespace gpuc
