#include "shader/array_sizes.hpp"

#include "base/checked.hpp"
#include "base/fail.hpp"
#include "shader/spirv_module.hpp"

namespace gpuc {
namespace {

using spv::Op;

// Nothing for an operation that is seldom used in a length.
std::optional<std::uint32_t> apply(Op op, std::uint32_t a, std::uint32_t b) {
  const bool is_plain = a <= INT32_MAX && b <= INT32_MAX;  // So it does not matter whether they are signed.
  if (op == Op::OpIAdd) return a + b;
  if (op == Op::OpISub) return a - b;
  if (op == Op::OpIMul) return a * b;
  if ((op == Op::OpUDiv || op == Op::OpSDiv) && is_plain) return b == 0 ? 0 : a / b;
  if ((op == Op::OpUMod || op == Op::OpSMod) && is_plain) return b == 0 ? 0 : a % b;
  if (op == Op::OpShiftLeftLogical) return b < 32 ? a << b : 0;
  if ((op == Op::OpShiftRightLogical || op == Op::OpShiftRightArithmetic) && is_plain) return b < 32 ? a >> b : 0;
  return std::nullopt;
}

struct Sizes {
  // NOLINTNEXTLINE(misc-no-recursion): expressions nest.
  std::optional<std::uint32_t> value_of(std::uint32_t id) {
    if (const auto known = values.find(id); known != values.end()) return known->second;
    const SpirvModule::Declaration& constant = module[id];
    const std::vector<std::uint32_t>& operands = constant.operands;
    std::optional<std::uint32_t> value;
    if (constant.op == Op::OpConstant || constant.op == Op::OpSpecConstant) {
      const auto set = constants.find(constant.get(spv::Decoration::SpecId).value_or(UINT32_MAX));
      value = set == constants.end() ? operands[0] : set->second;
    } else if (constant.op == Op::OpSpecConstantOp && operands.size() == 3) {
      const auto op = static_cast<Op>(operands[0]);
      if (op == Op::OpCompositeExtract && module[operands[1]].op == Op::OpSpecConstantComposite) {
        value = value_of(module[operands[1]].operands.at(operands[2]));
      } else if (apply(op, 1, 1) && value_of(operands[1]) && value_of(operands[2])) {
        value = apply(op, *value_of(operands[1]), *value_of(operands[2]));
      }
    }
    values[id] = value;
    return value;
  }

  // NOLINTNEXTLINE(misc-no-recursion): types nest.
  std::size_t packed_size(const SpirvModule::Declaration& type) {
    if (type.op == Op::OpTypeArray)
      return checked_product(value_of(type.operands[1]).value_or(1), packed_size(module[type.operands[0]]));
    if (type.op == Op::OpTypeVector || type.op == Op::OpTypeMatrix)
      return type.operands[1] * packed_size(module[type.operands[0]]);
    if (type.op != Op::OpTypeStruct)
      return type.op == Op::OpTypeInt || type.op == Op::OpTypeFloat ? type.operands[0] / 8 : 4;
    std::size_t size = 0;
    for (const std::uint32_t field : type.operands) size += packed_size(module[field]);
    return size;
  }

  const SpirvModule& module;
  const std::map<std::uint32_t, std::uint32_t>& constants;
  std::map<std::uint32_t, std::optional<std::uint32_t>> values = {};
};

}  // namespace

VariableSizes variable_sizes_of(std::span<const std::uint32_t> spirv,
                                const std::map<std::uint32_t, std::uint32_t>& constants) {
  const SpirvModule module(spirv);
  Sizes sizes{module, constants};
  VariableSizes total;
  for (const auto& [id, declaration] : module.declarations) {
    if (declaration.op == Op::OpTypeArray) {
      const auto length = static_cast<std::int32_t>(sizes.value_of(declaration.operands[1]).value_or(1));
      if (length < 1) fail("its constants give an array a length of {}", length);
    }
  }
  for (const auto& [id, declaration] : module.declarations) {
    if (declaration.op != Op::OpVariable && declaration.op != Op::OpTypePointer) continue;
    const auto storage = static_cast<spv::StorageClass>(declaration.operands[0]);
    if (declaration.op == Op::OpVariable && storage == spv::StorageClass::Workgroup)
      total.shared += sizes.packed_size(module[module[declaration.type].operands[1]]);
    // A function's variables are not among the declarations, but their types are.
    const bool is_local = storage == spv::StorageClass::Function || storage == spv::StorageClass::Private;
    if (declaration.op == Op::OpTypePointer && is_local)
      total.largest_local = std::max(total.largest_local, sizes.packed_size(module[declaration.operands[1]]));
  }
  return total;
}

}  // namespace gpuc
