#include "shader/reflection.hpp"

#include <algorithm>
#include <bit>

#include "base/checked.hpp"
#include "base/fail.hpp"
#include "shader/spirv_module.hpp"

namespace gpuc {
namespace {

using Declaration = SpirvModule::Declaration;
using spv::Decoration;
using spv::Op;

// NOLINTNEXTLINE(misc-no-recursion): types nest.
std::optional<DType> scalar_of(const SpirvModule& module, std::uint32_t type_id) {
  const Declaration* type = &module[type_id];
  constexpr std::array containers{Op::OpTypeVector, Op::OpTypeMatrix, Op::OpTypeArray, Op::OpTypeRuntimeArray};
  while (std::ranges::count(containers, type->op) > 0) type = &module[type->operands[0]];
  if (type->op == Op::OpTypeStruct) {
    const std::optional<DType> first = scalar_of(module, type->operands[0]);
    for (const std::uint32_t field : std::span(type->operands).subspan(1)) {
      if (scalar_of(module, field) != first) return std::nullopt;
    }
    return first;
  }
  if (type->op == Op::OpTypeBool) return DType::Bool;
  if (type->op != Op::OpTypeInt && type->op != Op::OpTypeFloat) return std::nullopt;

  const auto width = static_cast<std::size_t>(std::countr_zero(type->operands[0] / 8));
  if (type->op == Op::OpTypeFloat) return std::array{DType::U8, DType::F16, DType::F32, DType::F64}.at(width);
  if (type->operands[1] != 0) return std::array{DType::I8, DType::I16, DType::I32, DType::I64}.at(width);
  return std::array{DType::U8, DType::U16, DType::U32, DType::U64}.at(width);
}

// Arrays whose length is not fixed at compile time count as empty.
// NOLINTNEXTLINE(misc-no-recursion): types nest.
std::uint32_t size_in_block(const SpirvModule& module, const Declaration& type,
                            const SpirvModule::Annotations& member) {
  switch (type.op) {
    case Op::OpTypeInt:
    case Op::OpTypeFloat:
      return type.operands[0] / 8;
    case Op::OpTypeVector:
      return type.operands[1] * size_in_block(module, module[type.operands[0]], member);
    case Op::OpTypeMatrix: {
      const Declaration& vectors = member.has(Decoration::RowMajor) ? module[type.operands[0]] : type;
      return vectors.operands[1] * member.get(Decoration::MatrixStride).value_or(0);
    }
    case Op::OpTypeArray: {
      const Declaration& length = module[type.operands[1]];
      return length.op == Op::OpConstant ? length.operands[0] * type.get(Decoration::ArrayStride).value_or(0) : 0;
    }
    case Op::OpTypeStruct: {
      std::uint32_t size = 0;
      for (const auto& [index, field] : type.members) {
        const std::uint32_t offset = field.get(Decoration::Offset).value_or(0);
        size = std::max(size, offset + size_in_block(module, module[type.operands[index]], field));
      }
      return size;
    }
    default:
      return 0;
  }
}

// None if it is open, or set by a constant.
std::optional<std::uint32_t> length_of(const SpirvModule& module, const Declaration& array) {
  if (array.op != Op::OpTypeArray || module[array.operands[1]].op != Op::OpConstant) return std::nullopt;
  return module[array.operands[1]].operands[0];
}

// A matrix goes row by row, as an array on the host does.
// NOLINTNEXTLINE(misc-no-recursion): types nest.
void add_places(BlockMember& into, const SpirvModule& module, std::uint32_t type_id, std::uint32_t at,
                const SpirvModule::Annotations& member) {
  const Declaration& type = module[type_id];
  const auto add = [&](std::uint32_t place) {
    into.places.push_back(place);
    if (!into.scalar) into.types.push_back(scalar_of(module, type_id).value_or(DType::U64));
  };
  if (into.places.size() > 1 << 24) fail("an element of a buffer is too large; make it an array of smaller ones");
  if (type.op == Op::OpTypeStruct) {
    for (const auto& [index, field] : type.members)
      add_places(into, module, type.operands[index], at + field.get(Decoration::Offset).value_or(0), field);
  } else if (type.op == Op::OpTypeArray) {
    for (std::uint32_t i = 0; i < length_of(module, type).value_or(1); ++i)
      add_places(into, module, type.operands[0], at + i * type.get(Decoration::ArrayStride).value_or(0), member);
  } else if (type.op == Op::OpTypeMatrix || type.op == Op::OpTypeVector) {
    const bool is_matrix = type.op == Op::OpTypeMatrix;
    const Declaration& column = is_matrix ? module[type.operands[0]] : type;
    std::uint32_t down = size_in_block(module, module[column.operands[0]], member);
    std::uint32_t across = member.get(Decoration::MatrixStride).value_or(0);
    if (is_matrix && member.has(Decoration::RowMajor)) std::swap(down, across);
    for (std::uint32_t row = 0; row < column.operands[1]; ++row) {
      for (std::uint32_t i = 0; i < (is_matrix ? type.operands[1] : 1); ++i) add(at + row * down + i * across);
    }
  } else {
    add(at);
  }
}

std::vector<BlockMember> members_of(const SpirvModule& module, const Declaration& block) {
  std::vector<BlockMember> members;
  for (const auto& [index, field] : block.members) {
    BlockMember member{field.name, field.get(Decoration::Offset).value_or(0), scalar_of(module, block.operands[index])};
    std::uint32_t element = block.operands[index];
    if (const Declaration* type = &module[element]; type->op == Op::OpTypeArray || type->op == Op::OpTypeRuntimeArray) {
      member.stride = type->get(Decoration::ArrayStride).value_or(0);
      member.length = length_of(module, *type);
      element = type->operands[0];
    }
    add_places(member, module, element, 0, field);
    members.push_back(std::move(member));
  }
  return members;
}

void add_buffer(Reflection& reflection, const SpirvModule& module, const Declaration& variable,
                const Declaration& block, BufferBinding::Kind kind) {
  if (block.op != Op::OpTypeStruct)
    fail("'{}' is an array of buffers; give each buffer its own binding", variable.name);
  if (variable.get(Decoration::DescriptorSet).value_or(0) != 0) fail("buffer '{}' must be in set 0", block.name);
  const bool read_only =
      kind == BufferBinding::Kind::Uniform || variable.has(Decoration::NonWritable) ||
      std::ranges::all_of(block.members, [](const auto& member) { return member.second.has(Decoration::NonWritable); });
  BufferBinding buffer{variable.get(Decoration::Binding).value_or(0),
                       block.name,
                       kind,
                       !read_only,
                       size_in_block(module, block, {}),
                       members_of(module, block),
                       variable.name};

  const auto alias = std::ranges::find(reflection.buffers, buffer.binding, &BufferBinding::binding);
  if (alias == reflection.buffers.end()) {
    reflection.buffers.push_back(std::move(buffer));
    return;
  }
  if (alias->kind != kind) fail("'{}' and '{}' are of different kinds but share a binding", alias->name, block.name);
  alias->written |= buffer.written;
  alias->fixed_size = std::max(alias->fixed_size, buffer.fixed_size);
  alias->members.insert(alias->members.end(), buffer.members.begin(), buffer.members.end());
}

void add_variable(Reflection& reflection, const SpirvModule& module, const Declaration& variable) {
  const Declaration& type = module[module[variable.type].operands[1]];
  switch (static_cast<spv::StorageClass>(variable.operands[0])) {
    case spv::StorageClass::StorageBuffer:
      return add_buffer(reflection, module, variable, type, BufferBinding::Kind::Storage);
    case spv::StorageClass::Uniform:
      return add_buffer(reflection, module, variable, type, BufferBinding::Kind::Uniform);
    case spv::StorageClass::PushConstant:
      reflection.push_constants = members_of(module, type);
      reflection.push_size = size_in_block(module, type, {});
      return;
    case spv::StorageClass::UniformConstant:
      fail("'{}' is an image or sampler; kernels take buffers only", variable.name);
    default:
      return;
  }
}

// A named constant and local_size_x_id may share an id.
void add_constant(Reflection& reflection, const SpirvModule& module, const Declaration& constant, std::uint32_t id) {
  const auto known = std::ranges::find(reflection.constants, id, &SpecializationConstant::id);
  const SpecializationConstant entry{id, constant.name, scalar_of(module, constant.type).value_or(DType::U32),
                                     constant.operands.empty() ? 0 : constant.operands[0]};
  if (known == reflection.constants.end()) {
    reflection.constants.push_back(entry);
  } else if (known->name.empty()) {
    *known = entry;
  }
}

bool is_built_in(const Declaration& declaration, spv::BuiltIn which) {
  return declaration.get(Decoration::BuiltIn) == static_cast<std::uint32_t>(which);
}

}  // namespace

Reflection reflect(std::span<const std::uint32_t> spirv) {
  const SpirvModule module(spirv);
  Reflection reflection;
  for_each_instruction(spirv, [&](spv::Op op, std::span<const std::uint32_t> words) {
    if (op == spv::Op::OpCapability) reflection.capabilities.push_back(words[1]);
    reflection.has_loops |= op == spv::Op::OpLoopMerge;
  });
  for (std::size_t axis = 0; axis < module.local_size.size(); ++axis) {
    reflection.workgroup.at(axis).size = module.local_size[axis];
  }
  for (const auto& [id, declaration] : module.declarations) {
    if (declaration.op == Op::OpVariable) add_variable(reflection, module, declaration);
    if (const auto constant_id = declaration.get(Decoration::SpecId)) {
      add_constant(reflection, module, declaration, *constant_id);
    }
    if (is_built_in(declaration, spv::BuiltIn::NumWorkgroups)) reflection.reads_workgroup_count = true;
    if (!is_built_in(declaration, spv::BuiltIn::WorkgroupSize)) continue;
    for (std::size_t axis = 0; axis < reflection.workgroup.size(); ++axis) {
      const Declaration& size = module[declaration.operands.at(axis)];
      reflection.workgroup.at(axis) = {size.operands.at(0), size.get(Decoration::SpecId)};
    }
  }
  std::ranges::sort(reflection.buffers, {}, &BufferBinding::binding);
  return reflection;
}

}  // namespace gpuc
