#pragma once

#include <cstdint>
#include <span>
#include <vector>

#define SPV_ENABLE_UTILITY_CODE
#include <spirv/unified1/spirv.hpp11>

namespace gpuc {

constexpr std::size_t spirv_header_words = 5;

/// The header's word that is one more than the largest id.
constexpr std::size_t spirv_id_bound = 3;

/// What each word of an instruction adds to its first.
constexpr std::uint32_t spirv_word = 1U << spv::WordCountShift;

/// Calls `visit(op, words)` for each instruction of a valid module. `words[0]` holds the opcode and the length.
template <class Visit>
void for_each_instruction(std::span<const std::uint32_t> spirv, const Visit& visit) {
  for (auto rest = spirv.subspan(spirv_header_words); !rest.empty(); rest = rest.subspan(rest[0] / spirv_word))
    visit(static_cast<spv::Op>(rest[0] & spv::OpCodeMask), rest.first(rest[0] / spirv_word));
}

inline void append_instruction(std::vector<std::uint32_t>& spirv, spv::Op op,
                               const std::vector<std::uint32_t>& operands) {
  spirv.push_back(static_cast<std::uint32_t>(operands.size() + 1) * spirv_word + static_cast<std::uint32_t>(op));
  spirv.insert(spirv.end(), operands.begin(), operands.end());
}

}  // namespace gpuc
