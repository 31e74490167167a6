#pragma once

#include <memory>
#include <optional>

#include "base/bytes.hpp"
#include "shader/texel_format.hpp"

namespace gpuc {
namespace vk {
class Engine;
struct ImageMemory;
}  // namespace vk

struct TextureLayout {
  TextureKind kind = TextureKind::TwoD;
  std::size_t width = 1;
  std::size_t height = 1;
  std::size_t depth = 1;  ///< Or the number of layers. A cube has six.
  TexelFormat format = {};
  bool is_storage = false;   ///< Kernels may bind it as a storage image, which not every format allows.
  bool has_mipmaps = false;  ///< Batch::make_mipmaps() fills them.

  /// Of the first mip level, with its texels packed row by row.
  std::size_t size_bytes() const;

  bool operator==(const TextureLayout&) const = default;
};

/// An image in device memory. It is shared, kept alive and ordered with other work just as a Tensor is. It stays in
/// Vulkan's general layout, so it needs no transitions.
class Texture {
 public:
  const TextureLayout& layout() const;

  /// These move the first mip level. write() returns as soon as `texels` may be reused, and read() waits.
  void write(ByteView texels) const;
  void read(MutableBytes into) const;

 private:
  friend class Batch;
  friend class Context;

  Texture(std::shared_ptr<vk::Engine> engine, const TextureLayout& layout);

  std::shared_ptr<vk::Engine> engine_;
  std::shared_ptr<const vk::ImageMemory> image_;
};

/// How a shader reads between a texture's texels, and beyond its edges.
struct Sampler {
  enum class Filter {
    Nearest,
    Linear,
    Mipmap,  ///< Linear within mip levels, and between them.
  };
  enum class Wrap { Clamp, Repeat, Mirror };

  Filter filter = Filter::Linear;
  Wrap wrap = Wrap::Clamp;

  bool operator==(const Sampler&) const = default;
};

/// What goes to one ImageBinding. A part that the binding lacks is ignored.
struct ImageArgument {
  std::optional<Texture> texture;
  Sampler sampler = {};
};

}  // namespace gpuc
