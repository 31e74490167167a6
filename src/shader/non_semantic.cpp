#include "shader/non_semantic.hpp"

#include <set>

#include "base/bytes.hpp"
#include "shader/instructions.hpp"

namespace gpuc {

std::vector<std::uint32_t> without_non_semantic(std::span<const std::uint32_t> spirv) {
  std::vector<std::uint32_t> result(spirv.begin(), spirv.begin() + spirv_header_words);
  std::set<std::uint32_t> dropped_sets;
  for_each_instruction(spirv, [&](spv::Op op, std::span<const std::uint32_t> words) {
    const auto text_at = [&](std::size_t word) { return text_of(bytes_of(words.subspan(word))); };
    if (op == spv::Op::OpExtension && text_at(1).starts_with("SPV_KHR_non_semantic_info")) return;
    if (op == spv::Op::OpExtInst && dropped_sets.contains(words[3])) return;
    if (op == spv::Op::OpExtInstImport && text_at(2).starts_with("NonSemantic.")) {
      dropped_sets.insert(words[1]);
    } else {
      result.insert(result.end(), words.begin(), words.end());
    }
  });
  return result;
}

}  // namespace gpuc
