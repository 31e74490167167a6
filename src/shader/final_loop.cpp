#include <utility>

#include "shader/spirv_editor.hpp"
#include "shader/spirv_passes.hpp"

namespace gpuc {
namespace {

struct LoopBuffer {
  std::uint32_t variable;
  std::uint32_t word_pointer;  ///< The type of a pointer to one of its words.
};

LoopBuffer add_loop_buffer(SpirvEditor& editor) {
  using enum spv::Op;
  using spv::Decoration;
  // Before SPIR-V 1.3, a storage buffer is a uniform one with another decoration.
  const bool is_old = editor.preamble[spirv_version] < spirv_1(3);
  const std::uint32_t storage = word_of(is_old ? spv::StorageClass::Uniform : spv::StorageClass::StorageBuffer);
  const std::uint32_t word = editor.uint_type();
  const std::uint32_t block = editor.add_type(OpTypeStruct, {word, word});
  const std::uint32_t block_pointer = editor.add_type(OpTypePointer, {storage, block});
  const std::uint32_t variable = editor.new_id();
  append_instruction(editor.declarations, OpVariable, {block_pointer, variable, storage});

  append_instruction(editor.preamble, OpDecorate,
                     {block, word_of(is_old ? Decoration::BufferBlock : Decoration::Block)});
  append_instruction(editor.preamble, OpMemberDecorate, {block, 0, word_of(Decoration::Offset), 0});
  append_instruction(editor.preamble, OpMemberDecorate, {block, 1, word_of(Decoration::Offset), 4});
  append_instruction(editor.preamble, OpDecorate, {variable, word_of(Decoration::DescriptorSet), UINT32_MAX});
  append_instruction(editor.preamble, OpDecorate, {variable, word_of(Decoration::Binding), UINT32_MAX});
  return {variable, editor.add_type(OpTypePointer, {storage, word})};
}

// Makes `function` the entry point, and gives the old one.
std::uint32_t replace_entry_point(SpirvEditor& editor, std::uint32_t function, std::uint32_t new_variable) {
  SpirvEditor::Words preamble(editor.preamble.begin(), editor.preamble.begin() + spirv_header_words);
  std::uint32_t old_function = 0;
  for_each_instruction(editor.preamble, [&](spv::Op op, std::span<const std::uint32_t> words) {
    SpirvEditor::Words operands(words.begin() + 1, words.end());
    if (op == spv::Op::OpExecutionMode || op == spv::Op::OpExecutionModeId) operands[0] = function;
    if (op == spv::Op::OpEntryPoint) {
      old_function = std::exchange(operands[1], function);
      // From SPIR-V 1.4, an entry point lists every variable that it uses.
      if (preamble[spirv_version] >= spirv_1(4)) operands.push_back(new_variable);
    }
    append_instruction(preamble, op, operands);
  });
  editor.preamble = std::move(preamble);
  return old_function;
}

// uint bits = 0;
// for (uint i = 0; i < words[0]; i++) bits = 2 * bits + 1;
// if (bits != 3) words[1] = 1;
void add_loop(SpirvEditor& editor, std::uint32_t first_block, const LoopBuffer& buffer) {
  using enum spv::Op;
  const auto emit = [&](spv::Op op, const SpirvEditor::Words& operands) {
    append_instruction(editor.code, op, operands);
  };
  const auto word_at = [&](std::uint32_t index) {
    return editor.compute(OpAccessChain, buffer.word_pointer, {buffer.variable, editor.constant(index)});
  };
  const std::uint32_t word = editor.uint_type();
  const std::uint32_t zero = editor.constant(0);
  const std::uint32_t one = editor.constant(1);
  const std::uint32_t header = editor.new_id();
  const std::uint32_t body = editor.new_id();
  const std::uint32_t after_loop = editor.new_id();
  const std::uint32_t report = editor.new_id();
  const std::uint32_t last_block = editor.new_id();
  const std::uint32_t next_i = editor.new_id();
  const std::uint32_t next_bits = editor.new_id();

  const std::uint32_t length = editor.compute(OpLoad, word, {word_at(0)});
  emit(OpBranch, {header});

  emit(OpLabel, {header});
  const std::uint32_t i = editor.compute(OpPhi, word, {zero, first_block, next_i, body});
  const std::uint32_t bits = editor.compute(OpPhi, word, {zero, first_block, next_bits, body});
  const std::uint32_t goes_on = editor.compute(OpULessThan, editor.bool_type(), {i, length});
  emit(OpLoopMerge, {after_loop, body, 0});
  emit(OpBranchConditional, {goes_on, body, after_loop});

  emit(OpLabel, {body});
  emit(OpIAdd, {word, next_bits, editor.compute(OpIAdd, word, {bits, bits}), one});
  emit(OpIAdd, {word, next_i, i, one});
  emit(OpBranch, {header});

  emit(OpLabel, {after_loop});
  const std::uint32_t was_cut = editor.compute(OpINotEqual, editor.bool_type(), {bits, editor.constant(3)});
  emit(OpSelectionMerge, {last_block, 0});
  emit(OpBranchConditional, {was_cut, report, last_block});

  emit(OpLabel, {report});
  emit(OpStore, {word_at(1), one});
  emit(OpBranch, {last_block});

  emit(OpLabel, {last_block});
}

}  // namespace

std::vector<std::uint32_t> with_final_loop(std::span<const std::uint32_t> spirv) {
  using enum spv::Op;
  SpirvEditor editor(spirv);
  editor.code.assign(editor.original_code.begin(), editor.original_code.end());
  const LoopBuffer buffer = add_loop_buffer(editor);
  const std::uint32_t function = editor.new_id();
  const std::uint32_t old_function = replace_entry_point(editor, function, buffer.variable);

  std::uint32_t void_type = 0;
  for_each_instruction(spirv, [&](spv::Op op, std::span<const std::uint32_t> words) {
    if (op != OpFunction || words[2] != old_function) return;
    void_type = words[1];
    append_instruction(editor.code, OpFunction, {void_type, function, 0, words[4]});
  });
  const std::uint32_t first_block = editor.new_id();
  append_instruction(editor.code, OpLabel, {first_block});
  editor.compute(OpFunctionCall, void_type, {old_function});
  add_loop(editor, first_block, buffer);
  append_instruction(editor.code, OpReturn, {});
  append_instruction(editor.code, OpFunctionEnd, {});
  return editor.finish();
}

}  // namespace gpuc
