#pragma once

#include <array>
#include <optional>

#include "gpu/context.hpp"
#include "io/codecs/image.hpp"

namespace gpuc::view {

/// iChannel0 to iChannel3, in 8-bit RGBA. One that is missing is black.
using Channels = std::array<std::optional<Array>, 4>;

/// With their mipmaps, as shaders/view/shadertoy.glsl reads them.
Tensor upload_channels(const Context& gpu, const Channels& channels);

}  // namespace gpuc::view
