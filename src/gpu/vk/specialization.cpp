#include "gpu/vk/specialization.hpp"

#include <algorithm>
#include <bit>

#include "base/checked.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"

namespace gpuc::vk {
namespace {

const SpecializationConstant& declaration_of(const Reflection& reflection, const std::string& name) {
  std::vector<std::string> known;
  for (const SpecializationConstant& constant : reflection.constants) {
    if (constant.is_called(name)) return constant;
    if (!constant.name.empty()) known.push_back(constant.name);
  }
  fail("has no constant '{}'; it has {}", name, known.empty() ? "none" : join(known, ", "));
}

std::pair<DType, std::uint32_t> typed_word(bool value) { return {DType::Bool, value ? VK_TRUE : VK_FALSE}; }

template <class T>
std::pair<DType, std::uint32_t> typed_word(T value) {
  return {dtype_of<T>(), std::bit_cast<std::uint32_t>(value)};
}

}  // namespace

Specialization::Specialization(const Reflection& reflection, const std::vector<Constant>& constants) {
  std::ranges::transform(reflection.workgroup, workgroup_size.begin(), &WorkgroupAxis::size);
  const auto is_set = [&](std::uint32_t id) {
    return std::ranges::count(entries, id, &VkSpecializationMapEntry::constantID) > 0;
  };
  const auto set = [&](std::uint32_t id, std::uint32_t word) {
    entries.push_back({id, narrow<std::uint32_t>(words.size() * sizeof word), sizeof word});
    words.push_back(word);
    for (std::size_t axis = 0; axis < workgroup_size.size(); ++axis) {
      if (reflection.workgroup.at(axis).id == id) workgroup_size.at(axis) = word;
    }
  };
  for (const Constant& constant : constants) {
    const SpecializationConstant& declared = declaration_of(reflection, constant.name);
    const auto [type, word] = std::visit([](auto value) { return typed_word(value); }, constant.value);
    if (type != declared.type)
      fail("constant '{}' is {}, not {}", constant.name, name_of(declared.type), name_of(type));
    if (is_set(declared.id)) fail("constant '{}' is set twice", constant.name);
    set(declared.id, word);
  }
  // A workgroup's size has a default of its own, 1, even where it shares its id with a constant that says otherwise.
  for (const SpecializationConstant& constant : reflection.constants) {
    const bool sizes_workgroup = std::ranges::any_of(
        reflection.workgroup, [&](const WorkgroupAxis& axis) { return axis.id == constant.id && axis.size == 1; });
    if (sizes_workgroup && constant.word > 1 && !is_set(constant.id)) set(constant.id, constant.word);
  }
}

VkSpecializationInfo Specialization::info() const {
  return {narrow<std::uint32_t>(entries.size()), entries.data(), std::span(words).size_bytes(), words.data()};
}

}  // namespace gpuc::vk
