#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace gpuc {

/// The same SPIR-V, with each index into shared memory, a local variable or the push constants held within its array,
/// vector or matrix.
///
/// Buffers are left to the device's robust access, which drops a stray write. SPIRV-Tools' graphics-robust-access pass
/// clamps those too, and so would let the spare invocations of a workgroup overwrite a buffer's last element.
std::vector<std::uint32_t> with_clamped_indices(std::span<const std::uint32_t> spirv);

}  // namespace gpuc
