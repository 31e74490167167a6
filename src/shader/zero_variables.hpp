#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace gpuc {

/// The same SPIR-V, with zero as the initial value of each local and global variable that had none.
std::vector<std::uint32_t> with_zeroed_variables(std::span<const std::uint32_t> spirv);

}  // namespace gpuc
