#include "run/interface.hpp"

#include <algorithm>

#include "array/convert.hpp"
#include "base/checked.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"

namespace gpuc::kernel {
namespace {

// Calls `copy(byte in the block, byte in the array, size)` for all the numbers.
template <class Copy>
void for_each_run(const Slot& slot, std::size_t bytes, const Copy& copy) {
  const BlockMember& member = *slot.member;
  if (bytes > 0 && slot.is_dense()) return copy(member.offset, 0, bytes);
  const std::size_t size = size_of(slot.dtype());
  for (std::size_t i = 0; i < bytes / size; ++i)
    copy(member.offset + i / slot.lanes() * member.stride + member.places[i % slot.lanes()], i * size, size);
}

void scatter(const Slot& slot, ByteView numbers, MutableBytes block) {
  for_each_run(slot, numbers.size(), [&](std::size_t there, std::size_t here, std::size_t size) {
    std::memcpy(&block[there], &numbers[here], size);
  });
}

void gather(const Slot& slot, ByteView block, MutableBytes numbers) {
  for_each_run(slot, numbers.size(), [&](std::size_t there, std::size_t here, std::size_t size) {
    std::memcpy(&numbers[here], &block[there], size);
  });
}

// Each number of a structure of several types, as if it were a member of its own.
template <class Visit>
void for_each_field(const Slot& slot, const Visit& visit) {
  const BlockMember& whole = *slot.member;
  for (std::size_t lane = 0; lane < slot.lanes(); ++lane) {
    const BlockMember field{.offset = whole.offset + whole.places[lane],
                            .scalar = whole.types[lane],
                            .places = {0},
                            .stride = whole.stride};
    visit(lane, Slot{slot.buffer, &field});
  }
}

std::string describe(const BlockMember& member, std::string_view role) {
  std::string type(member.scalar ? name_of(*member.scalar) : "structure");
  if (member.places.size() > 1) type += fmt::format("{}{}", member.scalar ? "x" : " of ", member.places.size());
  if (member.stride != 0) type += member.length ? fmt::format("[{}]", *member.length) : "[]";
  return fmt::format("{} ({}{}{})", member.name, type, role.empty() ? "" : ", ", role);
}

std::string describe(const ImageBinding& image) {
  if (!image.has_texture()) return fmt::format("{} (sampler)", image.name);
  constexpr std::array kinds{"1D", "2D", "3D", "2D array", "cube"};
  const std::string_view role = image.kind != ImageBinding::Kind::Storage ? "texture"
                                : image.written                           ? "image"
                                                                          : "readonly image";
  return fmt::format("{} ({} {} {})", image.name, image.format ? image.format->name() : name_of(image.shader_type),
                     kinds.at(static_cast<std::size_t>(image.texture_kind)), role);
}

template <class Binding>
bool has_numbers(const Binding& binding, std::string_view name) {
  return name == fmt::format("{}.{}", binding.set, binding.binding) ||
         (binding.set == 0 && name == std::to_string(binding.binding));
}

// HLSL's registers t0 and u0 have the same numbers.
void require_unique_numbers(const Reflection& reflection, std::string_view name) {
  const auto matches = [&](const auto& binding) { return has_numbers(binding, name); };
  if (std::ranges::count_if(reflection.buffers, matches) + std::ranges::count_if(reflection.images, matches) > 1)
    fail("several resources have the binding {}; use their names", name);
}

}  // namespace

std::size_t Slot::elements_of(std::size_t numbers) const {
  if (member->length && numbers != *member->length * lanes())
    fail("'{}' holds {} numbers, not {}", member->name, *member->length * lanes(), numbers);
  if (numbers % lanes() != 0)
    fail("each element of '{}' is {} numbers, and {} is no multiple of that", member->name, lanes(), numbers);
  return numbers / lanes();
}

std::size_t Slot::end(std::size_t elements) const {
  if (member->stride != 0) return member->offset + checked_product(elements, member->stride);
  return member->offset + std::ranges::max(member->places) + size_of(member->scalar ? dtype() : member->types.back());
}

bool Slot::is_dense() const {
  const std::size_t size = size_of(dtype());
  for (std::size_t i = 0; i < lanes(); ++i) {
    if (!member->scalar || member->places[i] != i * size) return false;
  }
  return member->stride == 0 || member->stride == lanes() * size;
}

bool Slot::is_laid_out_as(const Slot& other) const {
  const BlockMember& theirs = *other.member;
  if (member->offset != theirs.offset || member->scalar != theirs.scalar) return false;
  if (is_dense() && other.is_dense()) return true;
  return member->places == theirs.places && member->types == theirs.types && member->stride == theirs.stride;
}

void Slot::pack(ByteView numbers, MutableBytes block) const {
  if (!member->scalar) {
    const std::span<const double> values = view_as<double>(numbers);
    return for_each_field(*this, [&](std::size_t lane, const Slot& field) {
      Array column(DType::F64, {values.size() / lanes()});
      for (std::size_t i = 0; double& value : column.values<double>()) value = values[i++ * lanes() + lane];
      const Array fitted = with_context(fmt::format("field {} of '{}'", lane + 1, member->name),
                                        [&] { return convert(std::move(column), field.dtype()); });
      scatter(field, fitted.bytes(), block);
    });
  }
  scatter(*this, numbers, block);
}

void Slot::unpack(ByteView block, MutableBytes numbers) const {
  if (member->scalar) return gather(*this, block, numbers);
  const std::span<double> values = mutable_view_as<double>(numbers);
  for_each_field(*this, [&](std::size_t lane, const Slot& field) {
    Array column(field.dtype(), {values.size() / lanes()});
    gather(field, block, column.bytes());
    const Array widened = convert(std::move(column), DType::F64);
    for (std::size_t i = 0; const double value : widened.values<double>()) values[i++ * lanes() + lane] = value;
  });
}

std::optional<Slot> find_slot(const Reflection& reflection, std::string_view name) {
  require_unique_numbers(reflection, name);
  std::vector<Slot> found;
  for (const BufferBinding& buffer : reflection.buffers) {
    if (buffer.name == name || (buffer.instance == name && !name.empty()) || has_numbers(buffer, name))
      return Slot{&buffer, &buffer.members.back()};
    for (const BlockMember& member : buffer.members) {
      if (member.name == name || buffer.name + "." + member.name == name || buffer.instance + "." + member.name == name)
        found.push_back({&buffer, &member});
    }
  }
  for (const BlockMember& member : reflection.push_constants) {
    if (member.name == name) found.push_back({nullptr, &member});
  }
  if (found.size() > 1) fail("several blocks have a member '{}'; name the block, or BLOCK.{}", name, name);
  return found.empty() ? std::nullopt : std::optional(found[0]);
}

const ImageBinding* find_image(const Reflection& reflection, std::string_view name) {
  require_unique_numbers(reflection, name);
  const auto found = std::ranges::find_if(
      reflection.images, [&](const ImageBinding& image) { return image.name == name || has_numbers(image, name); });
  return found == reflection.images.end() ? nullptr : &*found;
}

std::string describe(const Reflection& reflection) {
  std::vector<std::string> parts;
  for (const BufferBinding& buffer : reflection.buffers) {
    const std::string_view role = buffer.kind == BufferBinding::Kind::Uniform ? "uniform "
                                  : buffer.written                            ? ""
                                                                              : "readonly ";
    const bool is_loose = buffer.name == "gl_DefaultUniformBlock" || buffer.name == "$Global";
    const std::string place = fmt::format("in {}{}", role, buffer.instance.empty() ? buffer.name : buffer.instance);
    for (const BlockMember& member : buffer.members) parts.push_back(describe(member, is_loose ? "uniform" : place));
  }
  for (const ImageBinding& image : reflection.images) parts.push_back(describe(image));
  for (const BlockMember& member : reflection.push_constants) parts.push_back(describe(member, "push constant"));
  for (const SpecializationConstant& constant : reflection.constants) {
    const std::string name = constant.name.empty() ? std::to_string(constant.id) : constant.name;
    parts.push_back(fmt::format("{} ({}, specialisation constant)", name, name_of(constant.type)));
  }
  return parts.empty() ? "nothing" : join(parts, ", ");
}

}  // namespace gpuc::kernel
