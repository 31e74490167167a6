#include "shader/spirv_module.hpp"

#include <memory>

#include <spirv-tools/libspirv.h>

#include "base/bytes.hpp"
#include "base/fail.hpp"

namespace gpuc {
namespace {

using Words = std::span<const std::uint32_t>;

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
  } else if (op == spv::Op::OpSource) {
    module.language = static_cast<spv::SourceLanguage>(words[0]);
  } else if (instruction.result_id != 0) {
    SpirvModule::Declaration& declaration = declarations[instruction.result_id];
    declaration.op = op;
    declaration.type = instruction.type_id;
    declaration.operands.assign(words.begin() + (instruction.type_id != 0 ? 2 : 1), words.end());
  }
}

auto make_tools_context() {
  return std::unique_ptr<spv_context_t, decltype(&spvContextDestroy)>(spvContextCreate(SPV_ENV_VULKAN_1_2),
                                                                      spvContextDestroy);
}

// The ids that each function's instructions refer to.
struct References {
  void add(const spv_parsed_instruction_t& instruction) {
    const auto op = static_cast<spv::Op>(instruction.opcode);
    if (op == spv::Op::OpEntryPoint) entry_point = instruction.words[2];
    if (op == spv::Op::OpFunction) function = instruction.result_id;
    if (function == 0) return;
    for (const spv_parsed_operand_t& operand : std::span(instruction.operands, instruction.num_operands)) {
      if (operand.type == SPV_OPERAND_TYPE_ID) by_function[function].insert(instruction.words[operand.offset]);
    }
  }

  std::uint32_t entry_point = 0;
  std::uint32_t function = 0;
  std::map<std::uint32_t, std::set<std::uint32_t>> by_function;
};

}  // namespace

std::optional<std::uint32_t> SpirvModule::Annotations::get(spv::Decoration decoration) const {
  if (!has(decoration)) return std::nullopt;
  return decorations.at(decoration);
}

SpirvModule::SpirvModule(Words words) {
  const auto context = make_tools_context();
  const spv_parsed_instruction_fn_t visit = [](auto* module, const spv_parsed_instruction_t* instruction) {
    if (static_cast<spv::Op>(instruction->opcode) == spv::Op::OpFunction) return SPV_REQUESTED_TERMINATION;
    record(*static_cast<SpirvModule*>(module), *instruction);
    return SPV_SUCCESS;
  };
  const spv_result_t result = spvBinaryParse(context.get(), this, words.data(), words.size(), nullptr, visit, nullptr);
  if (result != SPV_REQUESTED_TERMINATION) fail("not a valid SPIR-V compute shader");
}

std::set<std::uint32_t> ids_used_by_entry_point(Words spirv) {
  const spv_parsed_instruction_fn_t visit = [](auto* references, const spv_parsed_instruction_t* instruction) {
    static_cast<References*>(references)->add(*instruction);
    return SPV_SUCCESS;
  };
  References references;
  spvBinaryParse(make_tools_context().get(), &references, spirv.data(), spirv.size(), nullptr, visit, nullptr);

  std::set<std::uint32_t> used;
  for (std::vector<std::uint32_t> pending{references.entry_point}; !pending.empty();) {
    const std::uint32_t id = pending.back();
    pending.pop_back();
    const auto function = references.by_function.find(id);
    if (used.insert(id).second && function != references.by_function.end())
      pending.insert(pending.end(), function->second.begin(), function->second.end());
  }
  return used;
}

void validate_spirv(Words spirv) {
  const std::unique_ptr<spv_validator_options_t, decltype(&spvValidatorOptionsDestroy)> options(
      spvValidatorOptionsCreate(), spvValidatorOptionsDestroy);
  // HLSL's packing needs it.
  spvValidatorOptionsSetScalarBlockLayout(options.get(), true);
  spv_const_binary_t binary{spirv.data(), spirv.size()};
  spv_diagnostic raw_diagnostic = nullptr;
  const spv_result_t result =
      spvValidateWithOptions(make_tools_context().get(), options.get(), &binary, &raw_diagnostic);
  const std::unique_ptr<spv_diagnostic_t, decltype(&spvDiagnosticDestroy)> diagnostic(raw_diagnostic,
                                                                                      spvDiagnosticDestroy);
  if (result == SPV_SUCCESS) return;
  const std::string_view text = diagnostic ? diagnostic->error : "it cannot be parsed";
  fail("not valid SPIR-V for Vulkan 1.2: {}", text.substr(0, text.find('\n')));
}

}  // namespace gpuc
