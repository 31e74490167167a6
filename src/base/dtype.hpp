#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpuc {

/// The type of an array's elements, on the host or the device.
enum class DType { Bool, U8, I8, U16, I16, U32, I32, U64, I64, F16, BF16, F32, F64 };

std::size_t size_of(DType dtype);
constexpr bool is_float(DType dtype) { return dtype >= DType::F16; }
constexpr bool is_signed(DType dtype) {
  return is_float(dtype) || dtype == DType::I8 || dtype == DType::I16 || dtype == DType::I32 || dtype == DType::I64;
}

/// NumPy's common type for two arrays.
DType promote(DType a, DType b);

/// "f32", "u8" and so on.
std::string_view name_of(DType dtype);

std::optional<DType> dtype_named(std::string_view name);

template <class T>
consteval DType dtype_of() {
  if (std::same_as<T, std::uint8_t>) return DType::U8;
  if (std::same_as<T, std::int8_t>) return DType::I8;
  if (std::same_as<T, std::uint16_t>) return DType::U16;
  if (std::same_as<T, std::int16_t>) return DType::I16;
  if (std::same_as<T, std::uint32_t>) return DType::U32;
  if (std::same_as<T, std::int32_t>) return DType::I32;
  if (std::same_as<T, std::uint64_t>) return DType::U64;
  if (std::same_as<T, std::int64_t>) return DType::I64;
  if (std::same_as<T, float>) return DType::F32;
  if (std::same_as<T, double>) return DType::F64;
  throw "this type has no DType";
}

/// The length of each axis, slowest first. No axes at all is a scalar.
using Shape = std::vector<std::size_t>;

/// Throws on overflow.
std::size_t element_count(const Shape& shape);

/// "3x4", or "scalar".
std::string format_shape(const Shape& shape);

}  // namespace gpuc
