#pragma once

#include <array>

#include "base/dtype.hpp"
#include "base/names.hpp"

namespace gpuc::matmul {

/// What --dtype offers.
constexpr std::array<Named<DType>, 7> named_types{{{"f32", DType::F32},
                                                   {"f64", DType::F64},
                                                   {"f16", DType::F16},
                                                   {"bf16", DType::BF16},
                                                   {"i8", DType::I8},
                                                   {"i32", DType::I32},
                                                   {"i64", DType::I64}}};

/// The type that arrays of `common` are multiplied in: one of named_types, u32 or u64. It holds every value.
DType operand_type(DType common);

/// The type of C: at least 32 bits.
DType sum_type(DType operands);

}  // namespace gpuc::matmul
