#pragma once

#include <cstdint>
#include <span>

#include <spirv/unified1/spirv.hpp11>

namespace gpuc {

constexpr std::size_t spirv_header_words = 5;

/// What each word of an instruction adds to its first.
constexpr std::uint32_t spirv_word = 1U << spv::WordCountShift;

/// Calls `visit(op, words)` for each instruction of a valid module. `words[0]` holds the opcode and the length.
template <class Visit>
void for_each_instruction(std::span<const std::uint32_t> spirv, const Visit& visit) {
  for (auto rest = spirv.subspan(spirv_header_words); !rest.empty(); rest = rest.subspan(rest[0] / spirv_word))
    visit(static_cast<spv::Op>(rest[0] & spv::OpCodeMask), rest.first(rest[0] / spirv_word));
}

}  // namespace gpuc
