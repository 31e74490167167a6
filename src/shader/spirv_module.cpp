#include "shader/spirv_module.hpp"

#include <memory>

#include <spirv-tools/libspirv.h>

#include "base/bytes.hpp"
#include "base/fail.hpp"

namespace gpuc {
namespace {

using Words = std::span<const std::uint32_t>;

std::string literal_string(Words words) {
  const std::string_view text = text_of(bytes_of(words));
  return std::string(text.substr(0, text.find('\0')));
}

void decorate(SpirvModule::Annotations& target, Words words) {
  target.decorations[static_cast<spv::Decoration>(words[0])] = words.size() > 1 ? words[1] : 0;
}

void record(SpirvModule& module, const spv_parsed_instruction_t& instruction) {
  const Words words = Words(instruction.words, instruction.num_words).subspan(1);
  const auto op = static_cast<spv::Op>(instruction.opcode);
  auto& declarations = module.declarations;
  if (op == spv::Op::OpName) {
    declarations[words[0]].name = literal_string(words.subspan(1));
  } else if (op == spv::Op::OpMemberName) {
    declarations[words[0]].members[words[1]].name = literal_string(words.subspan(2));
  } else if (op == spv::Op::OpDecorate) {
    decorate(declarations[words[0]], words.subspan(1));
  } else if (op == spv::Op::OpMemberDecorate) {
    decorate(declarations[words[0]].members[words[1]], words.subspan(2));
  } else if (op == spv::Op::OpExecutionMode && words[1] == static_cast<std::uint32_t>(spv::ExecutionMode::LocalSize)) {
    module.local_size.assign(words.begin() + 2, words.end());
  } else if (instruction.result_id != 0) {
    SpirvModule::Declaration& declaration = declarations[instruction.result_id];
    declaration.op = op;
    declaration.type = instruction.type_id;
    declaration.operands.assign(words.begin() + (instruction.type_id != 0 ? 2 : 1), words.end());
  }
}

}  // namespace

std::optional<std::uint32_t> SpirvModule::Annotations::get(spv::Decoration decoration) const {
  if (!has(decoration)) return std::nullopt;
  return decorations.at(decoration);
}

SpirvModule::SpirvModule(Words words) {
  const std::unique_ptr<spv_context_t, decltype(&spvContextDestroy)> context(spvContextCreate(SPV_ENV_VULKAN_1_2),
                                                                             spvContextDestroy);
  const spv_parsed_instruction_fn_t visit = [](auto* module, const spv_parsed_instruction_t* instruction) {
    if (static_cast<spv::Op>(instruction->opcode) == spv::Op::OpFunction) return SPV_REQUESTED_TERMINATION;
    record(*static_cast<SpirvModule*>(module), *instruction);
    return SPV_SUCCESS;
  };
  const spv_result_t result = spvBinaryParse(context.get(), this, words.data(), words.size(), nullptr, visit, nullptr);
  if (result != SPV_REQUESTED_TERMINATION) fail("not a valid SPIR-V compute shader");
}

}  // namespace gpuc
