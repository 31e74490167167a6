#include "matmul/types.hpp"

#include <utility>

namespace gpuc::matmul {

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
