#include "shader/reflection.hpp"

#include <algorithm>
#include <bit>
#include <tuple>

#include "base/checked.hpp"
#include "base/fail.hpp"
#include "shader/image_reflection.hpp"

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

// A matrix goes row by row, as an array on the host does. The rows of HLSL are the columns of SPIR-V.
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
    std::uint32_t rows = column.operands[1];
    std::uint32_t columns = is_matrix ? type.operands[1] : 1;
    if (module.language == spv::SourceLanguage::HLSL) {
      std::swap(rows, columns);
      std::swap(down, across);
    }
    for (std::uint32_t row = 0; row < rows; ++row) {
      for (std::uint32_t i = 0; i < columns; ++i) add(at + row * down + i * across);
    }
  } else {
    add(at);
  }
}

bool is_glsl(const SpirvModule& module) {
  return module.language == spv::SourceLanguage::GLSL || module.language == spv::SourceLanguage::ESSL;
}

// Where a language has variables rather than blocks, its compiler wraps each in a block with a made-up member.
bool is_made_up(std::string_view member) {
  return member.empty() || member.starts_with('@') || member.starts_with("__member") || member == "_m0";
}

// `variable` is the name of the block's variable.
// NOLINTNEXTLINE(misc-no-recursion): types nest.
std::vector<BlockMember> members_of(const SpirvModule& module, const Declaration& block, const std::string& variable,
                                    std::uint32_t start = 0) {
  const bool is_wrapper = !is_glsl(module) && block.operands.size() == 1;
  std::vector<BlockMember> members;
  for (const auto& [index, field] : block.members) {
    const std::uint32_t offset = start + field.get(Decoration::Offset).value_or(0);
    const Declaration& own_type = module[block.operands[index]];
    if (is_wrapper && own_type.op == Op::OpTypeStruct) return members_of(module, own_type, variable, offset);
    BlockMember member{field.name, offset, scalar_of(module, block.operands[index])};
    if (is_wrapper && is_made_up(member.name) && !variable.empty()) member.name = variable;
    if (member.name.empty()) member.name = fmt::format("_m{}", index);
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

void add_buffer(Reflection& reflection, const SpirvModule& module, std::uint32_t id, const Declaration& block,
                BufferBinding::Kind kind) {
  const Declaration& variable = module[id];
  if (block.op != Op::OpTypeStruct)
    fail("'{}' is an array of buffers; give each buffer its own binding", variable.name);
  const bool read_only =
      kind == BufferBinding::Kind::Uniform || variable.has(Decoration::NonWritable) ||
      std::ranges::all_of(block.members, [](const auto& member) { return member.second.has(Decoration::NonWritable); });
  BufferBinding buffer{.binding = variable.get(Decoration::Binding).value_or(0),
                       .name = block.name,
                       .kind = kind,
                       .written = !read_only,
                       .fixed_size = size_in_block(module, block, {}),
                       .members = members_of(module, block, variable.name),
                       .instance = variable.name,
                       .set = variable.get(Decoration::DescriptorSet).value_or(0),
                       .variables = {id}};
  // Other compilers give buffers of one type the same block, so its name does not tell them apart.
  if (!is_glsl(module) && !variable.name.empty()) buffer.name = variable.name;
  if (buffer.name.empty()) buffer.name = fmt::format("{}.{}", buffer.set, buffer.binding);
  if (buffer.members.empty()) fail("buffer '{}' has no members", buffer.name);

  // OpenGL numbers uniform blocks apart from storage blocks, and HLSL numbers each class of register apart.
  const auto alias = std::ranges::find_if(reflection.buffers, [&](const BufferBinding& other) {
    return other.set == buffer.set && other.binding == buffer.binding && other.kind == BufferBinding::Kind::Storage;
  });
  if (alias == reflection.buffers.end() || kind != alias->kind || module.language == spv::SourceLanguage::HLSL) {
    reflection.buffers.push_back(std::move(buffer));
    return;
  }
  alias->variables.push_back(id);
  alias->written |= buffer.written;
  alias->fixed_size = std::max(alias->fixed_size, buffer.fixed_size);
  // The block's name stands for its last member, which must stay its own.
  alias->members.insert(alias->members.begin(), buffer.members.begin(), buffer.members.end());
}

void add_variable(Reflection& reflection, const SpirvModule& module, std::uint32_t id) {
  using enum BufferBinding::Kind;
  const Declaration& variable = module[id];
  const Declaration& type = module[module[variable.type].operands[1]];
  switch (static_cast<spv::StorageClass>(variable.operands[0])) {
    case spv::StorageClass::StorageBuffer:
      return add_buffer(reflection, module, id, type, Storage);
    case spv::StorageClass::Uniform:
      return add_buffer(reflection, module, id, type, type.has(Decoration::BufferBlock) ? Storage : Uniform);
    case spv::StorageClass::PushConstant:
      reflection.push_constants = members_of(module, type, variable.name);
      reflection.push_size = size_in_block(module, type, {});
      return;
    case spv::StorageClass::UniformConstant:
      return reflection.images.push_back(reflect_image(module, id));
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

void read_workgroup_size(Reflection& reflection, const SpirvModule& module, const Declaration& sizes) {
  if (sizes.operands.size() != 3) fail("its workgroup's size is not three constants");
  for (std::size_t axis = 0; axis < reflection.workgroup.size(); ++axis) {
    const Declaration& size = module[sizes.operands.at(axis)];
    if (size.op != Op::OpConstant && size.op != Op::OpSpecConstant) fail("its workgroup's size is an expression");
    reflection.workgroup.at(axis) = {size.operands.at(0), size.get(Decoration::SpecId)};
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
  // In other languages, one module may hold the resources of several entry points.
  const auto used = is_glsl(module) ? std::nullopt : std::optional(ids_used_by_entry_point(spirv));
  for (const auto& [id, declaration] : module.declarations) {
    if (declaration.op == Op::OpVariable && (!used || used->contains(id))) add_variable(reflection, module, id);
    if (const auto constant_id = declaration.get(Decoration::SpecId)) {
      add_constant(reflection, module, declaration, *constant_id);
    }
    if (is_built_in(declaration, spv::BuiltIn::NumWorkgroups)) reflection.reads_workgroup_count = true;
    if (is_built_in(declaration, spv::BuiltIn::WorkgroupSize)) read_workgroup_size(reflection, module, declaration);
  }
  std::ranges::sort(reflection.buffers, {},
                    [](const auto& one) { return std::tie(one.set, one.binding, one.variables); });
  std::ranges::sort(reflection.images, {},
                    [](const auto& one) { return std::tie(one.set, one.binding, one.variable); });
  return reflection;
}

std::vector<std::uint32_t> with_bindings_in_order(std::span<const std::uint32_t> spirv, const Reflection& reflection) {
  std::map<std::uint32_t, std::uint32_t> numbers;
  std::uint32_t next = 0;
  for (const BufferBinding& buffer : reflection.buffers) {
    for (const std::uint32_t variable : buffer.variables) numbers[variable] = next;
    ++next;
  }
  for (const ImageBinding& image : reflection.images) numbers[image.variable] = next++;

  std::vector<std::uint32_t> result(spirv.begin(), spirv.begin() + spirv_header_words);
  for_each_instruction(spirv, [&](spv::Op op, std::span<const std::uint32_t> words) {
    result.insert(result.end(), words.begin(), words.end());
    if (op != Op::OpDecorate) return;
    if (words[2] == word_of(Decoration::DescriptorSet)) result.back() = 0;
    // What the entry point does not use goes after the rest.
    if (words[2] == word_of(Decoration::Binding))
      result.back() = numbers.contains(words[1]) ? numbers[words[1]] : next++;
  });
  return result;
}

}  // namespace gpuc
