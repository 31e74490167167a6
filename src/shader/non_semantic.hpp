#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace gpuc {

/// The same SPIR-V, less the instructions that change no result, such as debugPrintfEXT's. Old drivers refuse those.
std::vector<std::uint32_t> without_non_semantic(std::span<const std::uint32_t> spirv);

}  // namespace gpuc
