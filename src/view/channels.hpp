#pragma once

#include <array>
#include <optional>

#include "formats/image/image.hpp"
#include "gpu/context.hpp"

namespace gpuc::view {

/// iChannel0 to iChannel3, in 8-bit RGBA. One that is missing is black.
using Channels = std::array<std::optional<Pixels>, 4>;

/// With their mipmaps, as shaders/view/shadertoy.glsl reads them.
Tensor upload_channels(const Context& gpu, const Channels& channels);

}  // namespace gpuc::view
