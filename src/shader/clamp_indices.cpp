#include "shader/clamp_indices.hpp"

#include <algorithm>

#include "shader/spirv_module.hpp"

namespace gpuc {
namespace {

class IndexClamper {
 public:
  using Words = std::span<const std::uint32_t>;

  explicit IndexClamper(Words spirv) : module_(spirv), result_(spirv.begin(), spirv.begin() + spirv_header_words) {
    for_each_instruction(spirv, [&](spv::Op op, Words words) { copy(op, words); });
  }

  std::vector<std::uint32_t> finish() && {
    result_.insert(result_.end(), functions_.begin(), functions_.end());
    return std::move(result_);
  }

 private:
  void copy(spv::Op op, Words words) {
    bool has_result = false;
    bool has_type = false;
    spv::HasResultAndType(op, &has_result, &has_type);
    if (has_type) type_of_[words[2]] = words[1];
    std::vector<std::uint32_t> copied(words.begin(), words.end());
    if (op == spv::Op::OpAccessChain || op == spv::Op::OpInBoundsAccessChain) clamp_chain(copied);
    // New types and constants go at the end of the declarations, so the functions are collected apart.
    std::vector<std::uint32_t>& into = op == spv::Op::OpFunction || !functions_.empty() ? functions_ : result_;
    into.insert(into.end(), copied.begin(), copied.end());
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
        type = composite.operands.at(module_[index].operands[0]);
        continue;
      }
      const bool is_array = composite.op == spv::Op::OpTypeArray;
      if (!is_array && composite.op != spv::Op::OpTypeVector && composite.op != spv::Op::OpTypeMatrix) return;
      // The compiler has checked a literal index, unless a specialisation constant gives the length.
      const bool has_literal_length = !is_array || is_literal(composite.operands[1]);
      if (!is_literal(index) || !has_literal_length)
        index = clamped(index, is_array ? composite.operands[1] : constant(composite.operands[1]));
      type = composite.operands[0];
    }
  }

  // Taken as unsigned, a negative index is too large as well.
  std::uint32_t clamped(std::uint32_t index, std::uint32_t length) {
    const std::uint32_t unsigned_type = scalar_type(spv::Op::OpTypeInt, {32, 0});
    if (module_[type_of_.at(index)].operands[0] != 32) index = compute(spv::Op::OpUConvert, unsigned_type, {index});
    index = compute(spv::Op::OpIAdd, unsigned_type, {index, constant(0)});
    const std::uint32_t last = compute(spv::Op::OpISub, unsigned_type, {length, constant(1)});
    const std::uint32_t fits = compute(spv::Op::OpULessThan, scalar_type(spv::Op::OpTypeBool, {}), {index, last});
    return compute(spv::Op::OpSelect, unsigned_type, {fits, index, last});
  }

  bool is_literal(std::uint32_t id) const {
    return module_.declarations.contains(id) && module_[id].op == spv::Op::OpConstant;
  }

  std::uint32_t compute(spv::Op op, std::uint32_t type, std::vector<std::uint32_t> operands) {
    const std::uint32_t id = result_[spirv_id_bound]++;
    operands.insert(operands.begin(), {type, id});
    append_instruction(functions_, op, operands);
    return id;
  }

  // A module may declare each only once.
  std::uint32_t scalar_type(spv::Op op, std::vector<std::uint32_t> operands) {
    if (const auto known = scalar_types_.find(op); known != scalar_types_.end()) return known->second;
    for (const auto& [id, declaration] : module_.declarations) {
      if (declaration.op == op && declaration.operands == operands) return scalar_types_[op] = id;
    }
    operands.insert(operands.begin(), result_[spirv_id_bound]++);
    append_instruction(result_, op, operands);
    return scalar_types_[op] = operands[0];
  }

  std::uint32_t constant(std::uint32_t value) {
    if (const auto known = constants_.find(value); known != constants_.end()) return known->second;
    const std::uint32_t type = scalar_type(spv::Op::OpTypeInt, {32, 0});
    const std::uint32_t id = constants_[value] = result_[spirv_id_bound]++;
    append_instruction(result_, spv::Op::OpConstant, {type, id, value});
    return id;
  }

  SpirvModule module_;
  std::vector<std::uint32_t> result_;
  std::vector<std::uint32_t> functions_;
  std::map<std::uint32_t, std::uint32_t> type_of_;
  std::map<spv::Op, std::uint32_t> scalar_types_;
  std::map<std::uint32_t, std::uint32_t> constants_;
};

}  // namespace

std::vector<std::uint32_t> with_clamped_indices(std::span<const std::uint32_t> spirv) {
  return IndexClamper(spirv).finish();
}

}  // namespace gpuc
