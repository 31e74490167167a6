#pragma once

#include <string>

#include "base/dtype.hpp"

// How an image holds its values, as shaders and the GPU layer both describe it.

namespace gpuc {

enum class TextureKind { OneD, TwoD, ThreeD, Layers, Cube };

struct TexelFormat {
  enum class Encoding {
    Plain,       ///< A shader sees the stored numbers.
    Normalised,  ///< It sees integers as 0 to 1, or as -1 to 1 if they are signed.
    Srgb,        ///< As Normalised, and decoded to linear light.
  };

  DType dtype = DType::F32;
  std::size_t channels = 4;  ///< 1, 2 or 4.
  Encoding encoding = Encoding::Plain;

  static constexpr TexelFormat rgba8() { return {DType::U8, 4, Encoding::Normalised}; }

  std::size_t size() const { return channels * size_of(dtype); }

  /// What a shader reads from it: F32, I32 or U32.
  DType shader_type() const;

  /// As GLSL has it, such as "rgba8" or "r32f".
  std::string name() const;

  bool operator==(const TexelFormat&) const = default;
};

}  // namespace gpuc
