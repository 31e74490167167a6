#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace gpuc {

/// The same SPIR-V, with an alpha of 1 added to each write of three channels to an image. glslang makes those from
/// HLSL's RWTexture2D<float3>, but gives the image four channels, and Vulkan then requires all four.
std::vector<std::uint32_t> with_whole_texels(std::span<const std::uint32_t> spirv);

}  // namespace gpuc
