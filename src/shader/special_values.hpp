#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <vector>

namespace gpuc {

/// The same SPIR-V, in the execution mode that keeps NaN, infinity and the sign of zero, for floats of these widths.
/// Without it, a driver may take `a - a` and `a * 0` for zero, whatever is marked `precise`.
std::vector<std::uint32_t> preserving_special_values(std::span<const std::uint32_t> spirv,
                                                     const std::set<std::uint32_t>& widths);

}  // namespace gpuc
