#include "shader/spirv_editor.hpp"

#include <algorithm>

namespace gpuc {
namespace {

bool belongs_in_preamble(spv::Op op) {
  using enum spv::Op;
  constexpr std::array ops{
      OpCapability,          OpExtension,       OpExtInstImport, OpMemoryModel,     OpEntryPoint,      OpExecutionMode,
      OpExecutionModeId,     OpString,          OpSource,        OpSourceContinued, OpSourceExtension, OpName,
      OpMemberName,          OpModuleProcessed, OpDecorate,      OpDecorateId,      OpDecorateString,  OpMemberDecorate,
      OpMemberDecorateString};
  return std::ranges::count(ops, op) > 0;
}

}  // namespace

SpirvEditor::SpirvEditor(std::span<const std::uint32_t> spirv)
    : original(spirv), preamble(spirv.begin(), spirv.begin() + spirv_header_words) {
  for_each_instruction(spirv, [&](spv::Op op, std::span<const std::uint32_t> words) {
    if (op == spv::Op::OpFunction && original_code.empty()) original_code = {words.data(), spirv.data() + spirv.size()};
    if (!original_code.empty()) return;
    Words& section = belongs_in_preamble(op) ? preamble : declarations;
    section.insert(section.end(), words.begin(), words.end());
  });
}

std::uint32_t SpirvEditor::constant(std::uint32_t value) {
  if (const auto known = constants_.find(value); known != constants_.end()) return known->second;
  const std::uint32_t type = uint_type();
  const std::uint32_t id = new_id();
  constants_[value] = id;
  append_instruction(declarations, spv::Op::OpConstant, {type, id, value});
  return id;
}

std::uint32_t SpirvEditor::add_type(spv::Op op, Words operands) {
  operands.insert(operands.begin(), new_id());
  append_instruction(declarations, op, operands);
  return operands[0];
}

std::uint32_t SpirvEditor::compute(spv::Op op, std::uint32_t type, Words operands) {
  const std::uint32_t id = new_id();
  operands.insert(operands.begin(), {type, id});
  append_instruction(code, op, operands);
  return id;
}

SpirvEditor::Words SpirvEditor::finish() const {
  Words words = preamble;
  words.insert(words.end(), declarations.begin(), declarations.end());
  words.insert(words.end(), code.begin(), code.end());
  return words;
}

// A module may declare each only once.
std::uint32_t SpirvEditor::scalar_type(spv::Op op, const Words& operands) {
  if (const auto known = scalar_types_.find(op); known != scalar_types_.end()) return known->second;
  for (const auto& [id, declaration] : original.declarations) {
    if (declaration.op == op && declaration.operands == operands) return scalar_types_[op] = id;
  }
  return scalar_types_[op] = add_type(op, operands);
}

}  // namespace gpuc
