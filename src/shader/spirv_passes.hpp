#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <vector>

// Passes over SPIR-V. Each takes a valid module and returns a changed copy. They keep no state, so any thread may
// call them.

namespace gpuc {

/// The same SPIR-V, with each index into shared memory, a local variable or the push constants held within its array,
/// vector or matrix.
///
/// Buffers are left to the device's robust access, which drops a stray write. SPIRV-Tools' graphics-robust-access pass
/// clamps those too, and so would let the spare invocations of a workgroup overwrite a buffer's last element.
std::vector<std::uint32_t> with_clamped_indices(std::span<const std::uint32_t> spirv);

/// The same SPIR-V, in the execution mode that keeps NaN, infinity and the sign of zero, for floats of these widths.
/// Without it, a driver may take `a - a` and `a * 0` for zero, whatever is marked `precise`.
std::vector<std::uint32_t> preserving_special_values(std::span<const std::uint32_t> spirv,
                                                     const std::set<std::uint32_t>& widths);

/// The same SPIR-V, less the instructions that change no result, such as debugPrintfEXT's. Old drivers refuse those.
std::vector<std::uint32_t> without_non_semantic(std::span<const std::uint32_t> spirv);

/// The same SPIR-V, with an alpha of 1 added to each write of three channels to an image. glslang makes those from
/// HLSL's RWTexture2D<float3>, but gives the image four channels, and Vulkan then requires all four.
std::vector<std::uint32_t> with_whole_texels(std::span<const std::uint32_t> spirv);

/// The same SPIR-V, with zero as the initial value of each local and global variable that had none.
std::vector<std::uint32_t> with_zeroed_variables(std::span<const std::uint32_t> spirv);

/// The same SPIR-V, with a loop after its entry point's work, and one more buffer, which comes last in its reflection.
///
/// That buffer's first word must be 2, the loop's length: as data, so that no compiler can unroll it. The second word
/// is set to 1 if the loop did not run twice. See LoopCheck.
std::vector<std::uint32_t> with_final_loop(std::span<const std::uint32_t> spirv);

}  // namespace gpuc
