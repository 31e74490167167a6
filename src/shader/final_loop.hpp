#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace gpuc {

/// The same SPIR-V, with a loop after its entry point's work, and one more buffer, which comes last in its reflection.
///
/// That buffer's first word must be 2, the loop's length: as data, so that no compiler can unroll it. The second word
/// is set to 1 if the loop did not run twice. See LoopCheck.
std::vector<std::uint32_t> with_final_loop(std::span<const std::uint32_t> spirv);

}  // namespace gpuc
