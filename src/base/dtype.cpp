#include "base/dtype.hpp"

#include <algorithm>
#include <array>

#include "base/checked.hpp"

namespace gpuc {
namespace {

struct Traits {
  std::string_view name;
  std::size_t size;
};

// In the order of DType.
constexpr std::array<Traits, 13> traits{{{"bool", 1},
                                         {"u8", 1},
                                         {"i8", 1},
                                         {"u16", 2},
                                         {"i16", 2},
                                         {"u32", 4},
                                         {"i32", 4},
                                         {"u64", 8},
                                         {"i64", 8},
                                         {"f16", 2},
                                         {"bf16", 2},
                                         {"f32", 4},
                                         {"f64", 8}}};

}  // namespace

std::size_t size_of(DType dtype) { return traits.at(static_cast<std::size_t>(dtype)).size; }

DType promote(DType a, DType b) {
  // DType runs from bool through the integers to the floats, each by size.
  if (a > b) std::swap(a, b);
  if (a == b || a == DType::Bool) return b;
  if (a == DType::F16 && b == DType::BF16) return DType::F32;
  if (is_float(b)) {
    if (is_float(a) || size_of(a) < size_of(b)) return b;
    return size_of(a) <= 2 ? DType::F32 : DType::F64;
  }
  if (is_signed(a) == is_signed(b) || (is_signed(b) && size_of(a) < size_of(b))) return b;
  // The smallest signed type that holds all of an unsigned one.
  if (size_of(b) == 8) return DType::F64;
  return size_of(b) == 1 ? DType::I16 : size_of(b) == 2 ? DType::I32 : DType::I64;
}

std::string_view name_of(DType dtype) { return traits.at(static_cast<std::size_t>(dtype)).name; }

std::optional<DType> dtype_named(std::string_view name) {
  for (int i = 0; i <= static_cast<int>(DType::F64); ++i) {
    if (name_of(static_cast<DType>(i)) == name) return static_cast<DType>(i);
  }
  return std::nullopt;
}

std::size_t element_count(const Shape& shape) {
  if (std::ranges::count(shape, 0U) > 0) return 0;
  std::size_t count = 1;
  for (const std::size_t length : shape) count = checked_product(count, length);
  return count;
}

std::string format_shape(const Shape& shape) {
  std::string text;
  for (const std::size_t length : shape) {
    if (!text.empty()) text += 'x';
    text += std::to_string(length);
  }
  return shape.empty() ? "scalar" : text;
}

}  // namespace gpuc
