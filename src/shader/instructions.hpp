#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#define SPV_ENABLE_UTILITY_CODE
#include <spirv/unified1/spirv.hpp11>

#include "base/bytes.hpp"

namespace gpuc {

constexpr std::size_t spirv_header_words = 5;

/// The header's word that holds the version, and what it is for SPIR-V 1.`minor`.
constexpr std::size_t spirv_version = 1;
constexpr std::uint32_t spirv_1(std::uint32_t minor) { return 0x10000 | minor << 8; }

/// The header's word that is one more than the largest id.
constexpr std::size_t spirv_id_bound = 3;

/// An instruction's first word holds its length in words, times this, plus its opcode.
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

/// An enumerator as an operand.
template <class Enumeration>
constexpr std::uint32_t word_of(Enumeration value) {
  return static_cast<std::uint32_t>(value);
}

/// The string operand that these words start with.
inline std::string literal_string(std::span<const std::uint32_t> words) {
  const std::string_view text = text_of(bytes_of(words));
  return std::string(text.substr(0, text.find('\0')));
}

/// A string as an operand.
inline std::vector<std::uint32_t> literal_words(std::string_view text) {
  std::vector<std::uint32_t> words(text.size() / 4 + 1);
  std::memcpy(words.data(), text.data(), text.size());
  return words;
}

}  // namespace gpuc
