#include "matmul/types.hpp"

#include <utility>

namespace gpuc::matmul {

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

DType operand_type(DType common) {
  if (common == DType::Bool) return DType::I8;
  if (common == DType::U8 || common == DType::U16) return DType::U32;
  return common == DType::I16 ? DType::I32 : common;
}

DType sum_type(DType operands) {
  if (size_of(operands) >= 4) return operands;
  return is_float(operands) ? DType::F32 : DType::I32;
}

}  // namespace gpuc::matmul
