#include <algorithm>

#include "shader/spirv_editor.hpp"
#include "shader/spirv_passes.hpp"

namespace gpuc {
namespace {

class IndexClamper {
 public:
  using Words = std::span<const std::uint32_t>;

  explicit IndexClamper(Words spirv) : editor_(spirv), module_(editor_.original) {
    for_each_instruction(spirv, [&](spv::Op op, Words words) { copy(op, words); });
  }

  std::vector<std::uint32_t> finish() const { return editor_.finish(); }

 private:
  void copy(spv::Op op, Words words) {
    bool has_result = false;
    bool has_type = false;
    spv::HasResultAndType(op, &has_result, &has_type);
    if (has_type) type_of_[words[2]] = words[1];
    if (words.data() < editor_.original_code.data()) return;
    std::vector<std::uint32_t> copied(words.begin(), words.end());
    if (op == spv::Op::OpAccessChain || op == spv::Op::OpInBoundsAccessChain) clamp_chain(copied);
    editor_.code.insert(editor_.code.end(), copied.begin(), copied.end());
  }

  void clamp_chain(std::span<std::uint32_t> chain) {
    using enum spv::StorageClass;
    const std::vector<std::uint32_t>& pointer = module_[type_of_.at(chain[3])].operands;
    const auto storage = static_cast<spv::StorageClass>(pointer[0]);
    if (storage == StorageBuffer || storage == Uniform || storage == PhysicalStorageBuffer) return;
    std::uint32_t type = pointer[1];
    for (std::uint32_t& index : chain.subspan(4)) {
      const SpirvModule::Declaration& composite = module_[type];
      if (composite.op == spv::Op::OpTypeStruct) {
        type = composite.operands.at(literal_value(index).value_or(0));
        continue;
      }
      const bool is_array = composite.op == spv::Op::OpTypeArray;
      if (!is_array && composite.op != spv::Op::OpTypeVector && composite.op != spv::Op::OpTypeMatrix) return;
      const std::uint32_t length = composite.operands[1];
      const std::uint32_t known_length = is_array ? literal_value(length).value_or(0) : length;
      if (literal_value(index).value_or(UINT32_MAX) >= known_length)
        index = clamped(index, is_array ? length : editor_.constant(length));
      type = composite.operands[0];
    }
  }

  // Taken as unsigned, a negative index is too large as well.
  std::uint32_t clamped(std::uint32_t index, std::uint32_t length) {
    using enum spv::Op;
    const std::uint32_t type = editor_.uint_type();
    index = editor_.compute(OpIAdd, type, {in_32_bits(index), editor_.constant(0)});
    const std::uint32_t last = editor_.compute(OpISub, type, {in_32_bits(length), editor_.constant(1)});
    const std::uint32_t fits = editor_.compute(OpULessThan, editor_.bool_type(), {index, last});
    return editor_.compute(OpSelect, type, {fits, index, last});
  }

  // A constant that the editor added has no entry in type_of_.
  std::uint32_t in_32_bits(std::uint32_t integer) {
    if (!type_of_.contains(integer) || module_[type_of_.at(integer)].operands[0] == 32) return integer;
    return editor_.compute(spv::Op::OpUConvert, editor_.uint_type(), {integer});
  }

  std::optional<std::uint32_t> literal_value(std::uint32_t id) const {
    if (!module_.declarations.contains(id) || module_[id].op != spv::Op::OpConstant) return std::nullopt;
    const std::vector<std::uint32_t>& words = module_[id].operands;
    return words.size() == 1 || words[1] == 0 ? std::optional(words[0]) : std::nullopt;
  }

  SpirvEditor editor_;
  const SpirvModule& module_;
  std::map<std::uint32_t, std::uint32_t> type_of_;
};

}  // namespace

std::vector<std::uint32_t> with_clamped_indices(std::span<const std::uint32_t> spirv) {
  return IndexClamper(spirv).finish();
}

}  // namespace gpuc
