// The CPU's product, and the checks made on the host.

#include "matmul/cpu.hpp"
#include "matmul/matrix.hpp"
#include "matmul/overflow.hpp"
#include "matmul/verify.hpp"
#include "support/check.hpp"

namespace gpuc::test {
namespace {

using enum DType;

TEST_CASE("the CPU multiplies every type, and the verifier notices one wrong entry") {
  Random random(10);
  for (const DType type : {F32, F64, F16, BF16, I8, I32, U32, I64, U64}) {
    INFO(name_of(type));
    Operands operands(any_values(type, {2, 37, 51}, random), any_values(type, {2, 51, 300}, random));
    matmul::multiply_on_cpu(operands.product());
    CHECK(operands.error() <= (!is_float(type) ? 0 : type == F64 ? 1e-14 : 1e-5));
    CHECK(matmul::require_accuracy("cpu", operands.product()).checked == 2 * 37 * 300);
    operands.c.bytes()[1000 * size_of(operands.c.dtype()) + 2] ^= 0x40;
    CHECK(error_of([&] { matmul::require_accuracy("cpu", operands.product()); }) == Holding{"wrong in 1 of"});
  }
}

TEST_CASE("an integer product that does not fit is an error, but a sum may pass through overflow") {
  const auto check = [](DType type, double large, double last) {
    Operands operands(array_of(type, {1, 3}, [&](std::size_t at) { return at < 2 ? large : last; }),
                      array_of(type, {3, 1}, [](std::size_t) { return 1; }));
    matmul::multiply_on_cpu(operands.product());
    return error_of([&] { matmul::require_no_overflow(operands.product()); });
  };
  CHECK(check(I32, 0x1p30, -1) == "(no error)");
  CHECK(check(I32, 0x1p30, 0) == "the product overflows i32; use --dtype i64");
  CHECK(check(I32, -0x1p30, -1) == Holding{"overflows i32"});
  CHECK(check(U32, 0x1p30, 0x1p30) == "(no error)");
  CHECK(check(I64, 0x1p62, -1) == "(no error)");
  CHECK(check(I64, 0x1p62, 0) == "the product overflows i64; use --dtype f64");
}

}  // namespace
}  // namespace gpuc::test
