#include "shader/whole_texels.hpp"

#include <bit>

#include "shader/spirv_editor.hpp"

namespace gpuc {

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

}  // namespace gpuc
