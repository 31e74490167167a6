#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "base/profiler.hpp"
#include "shader/disk_cache.hpp"
#include "shader/glsl.hpp"
#include "shader/reflection.hpp"

namespace gpuc {

struct CompiledShader {
  Spirv spirv;
  Digest digest;  ///< Of the SPIR-V.
  Reflection reflection;
};

/// Keeps a map of shared pointers from growing for ever. What it drops is still on the disk.
template <class Map>
void forget_unused(Map& known) {
  constexpr std::size_t most = 512;
  if (known.size() >= most) std::erase_if(known, [](const auto& entry) { return entry.second.use_count() == 1; });
}

/// Turns GLSL into reflected SPIR-V, from memory or disk where it can, so that a warm cache never starts shaderc.
/// An entry serves only while every file it included still reads the same. Thread-safe.
class ShaderCompiler {
 public:
  explicit ShaderCompiler(DiskCache cache, Profiler* profiler = nullptr)
      : cache_(std::move(cache)), profiler_(profiler) {}

  std::shared_ptr<const CompiledShader> compile(const ShaderSource& source, const std::vector<Define>& defines = {});

 private:
  DiskCache cache_;
  Profiler* profiler_;
  std::mutex mutex_;
  std::map<Digest, std::shared_ptr<const CompiledShader>> compiled_;
};

}  // namespace gpuc
