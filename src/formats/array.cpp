#include "formats/array.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/checked.hpp"
#include "base/fail.hpp"

namespace gpuc {
namespace {

float half_to_float(std::uint16_t bits) {
  const int exponent = bits >> 10 & 0x1f;
  const int fraction = bits & 0x3ff;
  float magnitude = fraction == 0 ? std::numeric_limits<float>::infinity() : std::numeric_limits<float>::quiet_NaN();
  if (exponent < 0x1f) {
    magnitude = std::ldexp(static_cast<float>(exponent == 0 ? fraction : fraction + 0x400), std::max(exponent, 1) - 25);
  }
  return bits & 0x8000 ? -magnitude : magnitude;
}

template <class T>
void cast(ByteView from, std::span<float> to) {
  std::ranges::transform(view_as<T>(from), to.begin(), [](T value) { return static_cast<float>(value); });
}

}  // namespace

Array::Array(DType dtype, Shape shape)
    : dtype_(dtype), shape_(std::move(shape)), data_(checked_product(element_count(shape_), size_of(dtype))) {}

void Array::reshape(Shape shape) {
  if (element_count(shape) != element_count(shape_))
    fail("cannot reshape {} to {}", format_shape(shape_), format_shape(shape));
  shape_ = std::move(shape);
}

void Array::require_dtype(DType wanted) const {
  if (wanted != dtype_) fail("an array of {} cannot be read as {}", name_of(dtype_), name_of(wanted));
}

Array to_f32(Array array) {
  if (array.dtype() == DType::F32) return array;
  Array result(DType::F32, array.shape());
  const ByteView from = array.bytes();
  const std::span<float> to = result.values<float>();
  switch (array.dtype()) {
      // clang-format off
    case DType::Bool: std::ranges::transform(from, to.begin(), [](std::uint8_t set) { return set ? 1.0F : 0.0F; }); break;
    case DType::F16: std::ranges::transform(view_as<std::uint16_t>(from), to.begin(), half_to_float); break;
    case DType::U8: cast<std::uint8_t>(from, to); break;
    case DType::I8: cast<std::int8_t>(from, to); break;
    case DType::U16: cast<std::uint16_t>(from, to); break;
    case DType::I16: cast<std::int16_t>(from, to); break;
    case DType::U32: cast<std::uint32_t>(from, to); break;
    case DType::I32: cast<std::int32_t>(from, to); break;
    case DType::U64: cast<std::uint64_t>(from, to); break;
    case DType::I64: cast<std::int64_t>(from, to); break;
    case DType::F32: break;
    case DType::F64: cast<double>(from, to); break;
      // clang-format on
  }
  return result;
}

}  // namespace gpuc
