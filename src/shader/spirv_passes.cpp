#include "shader/spirv_passes.hpp"

#include <bit>
#include <map>
#include <utility>

#include "shader/spirv_editor.hpp"

// The short passes. clamp_indices.cpp and final_loop.cpp have the others.

namespace gpuc {

std::vector<std::uint32_t> preserving_special_values(std::span<const std::uint32_t> spirv,
                                                     const std::set<std::uint32_t>& widths) {
  constexpr auto capability = word_of(spv::Capability::SignedZeroInfNanPreserve);
  constexpr auto mode = word_of(spv::ExecutionMode::SignedZeroInfNanPreserve);
  std::set<std::uint32_t> wanted;
  for_each_instruction(spirv, [&](spv::Op op, std::span<const std::uint32_t> words) {
    if (op == spv::Op::OpTypeFloat && widths.contains(words[2])) wanted.insert(words[2]);
  });

  std::vector<std::uint32_t> result(spirv.begin(), spirv.begin() + spirv_header_words);
  if (!wanted.empty()) append_instruction(result, spv::Op::OpCapability, {capability});
  bool needs_extension = !wanted.empty() && spirv[spirv_version] < spirv_1(4);
  for_each_instruction(spirv, [&](spv::Op op, std::span<const std::uint32_t> words) {
    // The mode is an extension before SPIR-V 1.4.
    if (op != spv::Op::OpCapability && std::exchange(needs_extension, false))
      append_instruction(result, spv::Op::OpExtension, literal_words("SPV_KHR_float_controls"));
    // A kernel may have asked for the mode itself.
    if (op == spv::Op::OpExecutionMode && words[2] == mode && wanted.contains(words[3])) return;
    result.insert(result.end(), words.begin(), words.end());
    if (op != spv::Op::OpEntryPoint) return;
    for (const std::uint32_t width : wanted)
      append_instruction(result, spv::Op::OpExecutionMode, {words[2], mode, width});
  });
  return result;
}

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

std::vector<std::uint32_t> with_whole_texels(std::span<const std::uint32_t> spirv) {
  SpirvEditor editor(spirv);
  const SpirvModule& module = editor.original;
  std::map<std::uint32_t, std::uint32_t> type_of_value;
  std::map<std::uint32_t, std::uint32_t> vector_of_four;  // By the type of its components.
  bool has_changed = false;
  for_each_instruction(spirv, [&](spv::Op op, std::span<const std::uint32_t> words) {
    bool has_result = false;
    bool has_type = false;
    spv::HasResultAndType(op, &has_result, &has_type);
    if (has_result && has_type) type_of_value[words[2]] = words[1];
    if (op == spv::Op::OpTypeVector && words[3] == 4) vector_of_four[words[2]] = words[1];
    if (words.data() < editor.original_code.data()) return;

    SpirvEditor::Words instruction(words.begin(), words.end());
    const auto texel = op == spv::Op::OpImageWrite ? type_of_value.find(words[3]) : type_of_value.end();
    if (texel != type_of_value.end() && module[texel->second].op == spv::Op::OpTypeVector) {
      const std::uint32_t component = module[texel->second].operands[0];
      if (module[texel->second].operands[1] == 3 && module[component].operands.at(0) == 32) {
        if (!vector_of_four.contains(component))
          vector_of_four[component] = editor.add_type(spv::Op::OpTypeVector, {component, 4});
        const std::uint32_t one = editor.new_id();
        const std::uint32_t bits =
            module[component].op == spv::Op::OpTypeFloat ? std::bit_cast<std::uint32_t>(1.0F) : 1;
        append_instruction(editor.declarations, spv::Op::OpConstant, {component, one, bits});
        instruction[3] = editor.compute(spv::Op::OpCompositeConstruct, vector_of_four[component], {words[3], one});
        has_changed = true;
      }
    }
    editor.code.insert(editor.code.end(), instruction.begin(), instruction.end());
  });
  return has_changed ? editor.finish() : std::vector(spirv.begin(), spirv.end());
}

// A null constant goes after each type of pointer to such a variable, which puts it before every use.
std::vector<std::uint32_t> with_zeroed_variables(std::span<const std::uint32_t> spirv) {
  std::vector<std::uint32_t> result(spirv.begin(), spirv.begin() + spirv_header_words);
  std::map<std::uint32_t, std::uint32_t> zero_for_pointer;

  for_each_instruction(spirv, [&](spv::Op op, std::span<const std::uint32_t> words) {
    const std::size_t start = result.size();
    result.insert(result.end(), words.begin(), words.end());

    if (op == spv::Op::OpTypePointer) {
      const auto storage = static_cast<spv::StorageClass>(words[2]);
      if (storage != spv::StorageClass::Function && storage != spv::StorageClass::Private) return;
      const std::uint32_t zero = result[spirv_id_bound]++;
      zero_for_pointer[words[1]] = zero;
      append_instruction(result, spv::Op::OpConstantNull, {words[3], zero});
    } else if (op == spv::Op::OpVariable && words.size() == 4 && zero_for_pointer.contains(words[1])) {
      result[start] += spirv_word;
      result.push_back(zero_for_pointer[words[1]]);
    }
  });
  return result;
}

}  // namespace gpuc
