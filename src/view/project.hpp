#pragma once

#include <array>

#include "gpu/texture.hpp"
#include "shader/source.hpp"

// A shader as Shadertoy has it: up to four passes that draw into buffers, and a last one that draws the image.

namespace gpuc::view {

constexpr std::size_t buffer_count = 4;
constexpr std::size_t channel_count = 4;

/// In the order in which they run. A buffer's number is that of its pass.
constexpr std::array<std::string_view, buffer_count + 1> pass_names{"a", "b", "c", "d", "image"};
constexpr std::size_t image_pass = buffer_count;

/// What one of iChannel0 to iChannel3 reads.
struct Channel {
  enum class Kind {
    Black,
    Picture,
    Buffer,
    Keyboard,
    Unsupported,  ///< An export asks for a video, a cube map or the like.
  };

  Kind kind = Kind::Black;
  std::string path = {};  ///< A picture's. For Unsupported, the name of what was asked for.
  std::size_t buffer = 0;
  Sampler sampler = {};
  bool is_upright = true;  ///< A picture's first row is at the top, where the second coordinate is 1.
  bool is_srgb = false;    ///< A picture is decoded to linear light.

  bool is_keyboard() const { return kind == Kind::Keyboard; }
  bool has_mipmaps() const { return sampler.filter == Sampler::Filter::Mipmap; }
  bool operator==(const Channel&) const = default;
};

using Channels = std::array<Channel, channel_count>;

struct Project {
  struct Pass {
    ShaderSource code;
    Channels channels = {};
  };

  std::optional<ShaderSource> common;  ///< It goes before each pass's code.
  std::array<std::optional<Pass>, pass_names.size()> passes;
  std::vector<std::string> warnings;
};

}  // namespace gpuc::view
