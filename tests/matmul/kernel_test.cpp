// Every kernel, over shapes and types.

#include <algorithm>

#include <fmt/core.h>

#include "array/convert.hpp"
#include "matmul/matrix.hpp"
#include "matmul/packed_halves.hpp"
#include "matmul/packed_int8.hpp"
#include "matmul/stream.hpp"
#include "support/check.hpp"
#include "support/device.hpp"

namespace gpuc::test {
namespace {

using matmul::KernelEntry;
using enum DType;

double bound(DType type) { return !is_float(type) ? 0 : type == F64 ? 1e-14 : 1e-5; }

std::string describe(const KernelEntry& kernel, const Operands& operands) {
  return fmt::format("{} on {} @ {} {}", kernel.name, format_shape(operands.a.shape()),
                     format_shape(operands.b.shape()), name_of(operands.a.dtype()));
}

// Each matrix is bound together with a tail of guard bytes, and has more before it. They read as NaN or -1, so a stray
// read spoils the result. Returns whether those around C are still whole.
bool multiply_between_guards(Operands& operands, const KernelEntry& kernel) {
  constexpr std::size_t guard = 4096;
  const Context gpu = shared_gpu();
  matmul::Runner runner(gpu, kernel, operands.a.dtype(), operands.dims);
  if (runner.plan().block != operands.dims) return !operands.multiply(gpu, kernel).empty();
  const auto guarded = [&](const Array& array, bool filled) {
    Bytes bytes(array.bytes().size() + 2 * guard, 0xff);
    if (filled) std::ranges::copy(array.bytes(), bytes.begin() + guard);
    Tensor tensor = gpu.tensor(array.dtype(), {bytes.size() / size_of(array.dtype())});
    tensor.write(bytes);
    return tensor;
  };
  const auto inside = [](const Tensor& tensor) {
    const std::size_t skipped = guard / size_of(tensor.dtype());
    return tensor.slice(skipped, tensor.size() - skipped);
  };
  const Tensor c = guarded(operands.c, false);
  runner.run({inside(guarded(operands.a, true)), inside(guarded(operands.b, true)), inside(c), operands.dims,
              operands.shared_a});
  Bytes bytes(c.size_bytes());
  c.read(bytes);
  std::copy(bytes.begin() + guard, bytes.end() - guard, operands.c.bytes().begin());
  return std::count(bytes.begin(), bytes.begin() + guard, 0xff) + std::count(bytes.end() - guard, bytes.end(), 0xff) ==
         2 * guard;
}

TEST_SUITE("device") {
  TEST_CASE("every kernel gives the exact product of small integers, at each awkward size") {
    Random random(1);
    constexpr std::array<std::size_t, 5> sizes{1, 15, 17, 129, 200};
    for (std::size_t i = 0; i < 125; ++i) {
      // Software compiles slowly, so it gets every pair of sizes rather than every triple.
      if (shared_gpu().info().type == DeviceType::Software && (i + i / 5 + i / 25) % 5 != 0) continue;
      const std::size_t k = sizes.at(i / 25);
      Operands singles(small_integers(F32, {sizes.at(i % 5), k}, random),
                       small_integers(F32, {k, sizes.at(i / 5 % 5)}, random));
      singles.multiply(shared_gpu(), matmul::plain_kernel());
      REQUIRE_MESSAGE(singles.error() == 0, describe(matmul::plain_kernel(), singles));
      const std::vector<double> exact = values_of(singles.c);
      const auto halved = [](const Array& array) {
        return array_of(F16, array.shape(), [values = values_of(array)](std::size_t at) { return values[at]; });
      };
      Operands halves(halved(singles.a), halved(singles.b));
      Operands doubles(convert(singles.a, F64), convert(singles.b, F64));
      for (const KernelEntry& kernel : matmul::kernels()) {
        Operands& operands = kernel.takes(F32) ? singles : kernel.takes(F64) ? doubles : halves;
        if (!kernel.why_unavailable(shared_gpu().info(), operands.a.dtype()).empty()) continue;
        CHECK(operands.multiply(shared_gpu(), kernel) == kernel.name);
        REQUIRE_MESSAGE((values_of(operands.c) == exact), describe(kernel, operands));
      }
    }
  }

  TEST_CASE("random shapes, batches and types stay within their bounds, and inside their buffers") {
    Random random(2);
    const auto side = [&](std::size_t multiple) { return (random() % (150 / multiple) + 1) * multiple; };
    for (const DType type : {F32, F64, F16, BF16, I8, I32, I64}) {
      for (const KernelEntry* kernel : kernels_for(shared_gpu(), type)) {
        // The simple kernels read all types through the same two functions.
        const bool is_simple = !kernel->tilings && !kernel->pays_off;
        if (is_simple && type != F32 && random() % 3 != 0) continue;
        for (std::size_t round = 0; round < 6; ++round) {
          const std::size_t k = round % 2 == 0 ? side(2) - 1 : side(16) + (round == 5 ? 1024 : 0);
          const std::size_t n = round % 2 == 0 ? side(2) - 1 : side(16);
          const std::size_t m = side(1);
          const std::size_t count = round == 2 || round == 3 ? 3 : 1;
          Operands operands(any_values(type, round == 2 ? Shape{count, m, k} : Shape{m, k}, random),
                            any_values(type, count > 1 ? Shape{count, k, n} : Shape{k, n}, random));
          CHECK_MESSAGE(multiply_between_guards(operands, *kernel), describe(*kernel, operands));
          CHECK_MESSAGE(operands.error() <= bound(type), describe(*kernel, operands));
        }
      }
    }
  }

  TEST_CASE("every tiling that a kernel offers gives the same bits") {
    Random random(3);
    for (const DType type : {F32, F16, F64}) {
      for (const KernelEntry* kernel : kernels_for(shared_gpu(), type)) {
        if (!kernel->tilings || (type == F16 && kernel->takes(F32))) continue;
        Operands operands(any_values(type, {300, 208}, random), any_values(type, {208, 272}, random));
        operands.multiply(shared_gpu(), *kernel);
        CHECK_MESSAGE(operands.error() <= bound(type), describe(*kernel, operands));
        const std::vector<double> usual = values_of(operands.c);
        for (const matmul::TileChoice& choice : kernel->tilings(shared_gpu().info(), type)) {
          operands.multiply(shared_gpu(), *kernel, choice.tiling);
          CHECK_MESSAGE((values_of(operands.c) == usual), describe(*kernel, operands), " in ", choice.rows, "x",
                        choice.columns);
        }
      }
    }
  }

  TEST_CASE("packing the operands changes no bit, in any tiling, for any shape or batch") {
    const Context gpu = shared_gpu();
    const KernelEntry& tensor = *matmul::kernel_named("tensor");
    if (gpu.info().tensor_cores.empty()) return skip(gpu.info().why_no_tensor_cores);
    Random random(12);
    for (const DType type : {F16, BF16, I8}) {
      if (!tensor.why_unavailable(gpu.info(), type).empty()) continue;
      // Each is too narrow for `tensor` to pack it.
      for (Operands operands :
           {Operands(any_values(type, {3, 259, 131}, random), any_values(type, {3, 131, 35}, random)),
            Operands(any_values(type, {32, 80}, random), any_values(type, {2, 80, 272}, random))}) {
        operands.multiply(gpu, tensor);
        CHECK_MESSAGE(operands.error() <= bound(type), describe(tensor, operands));
        const std::vector<double> unpacked = values_of(operands.c);
        const matmul::DeviceProduct resident = matmul::upload_operands(gpu, operands.product());
        for (const matmul::TileChoice& choice : tensor.tilings(gpu.info(), type)) {
          gpu.batch().fill(resident.c, ~0U).submit();
          const auto packed = type == I8 ? matmul::prepare_packed_int8(gpu, choice.tiling)
                                         : matmul::prepare_packed_halves(gpu, type, choice.tiling);
          packed->run(resident, operands.dims.k);
          resident.c.read(operands.c.bytes());
          CHECK_MESSAGE((values_of(operands.c) == unpacked), describe(tensor, operands), " in ", choice.rows, "x",
                        choice.columns);
        }
      }
    }
  }

  TEST_CASE("narrow types sum in 32 bits") {
    for (const auto& [type, value] : {std::pair(F16, 16.0), std::pair(I8, -128.0)}) {
      const auto all = [value](std::size_t) { return value; };
      Operands operands(array_of(type, {16, 512}, all), array_of(type, {512, 16}, all));
      for (const KernelEntry* kernel : kernels_for(shared_gpu(), type)) {
        if (!kernel->tilings) continue;
        operands.multiply(shared_gpu(), *kernel);
        CHECK_MESSAGE((values_of(operands.c) == std::vector(256, 512 * value * value)), describe(*kernel, operands));
      }
    }
  }

  TEST_CASE("infinity and NaN reach only the entries that they belong to") {
    Random random(4);
    for (const DType type : {F32, F16}) {
      const std::vector<double> values = values_of(any_values(type, {std::size_t{45} * 45}, random));
      const auto with = [&](std::size_t place, double odd) {
        return array_of(type, {45, 45}, [&](std::size_t at) { return at == place ? odd : values[at]; });
      };
      Operands operands(with(45, INFINITY), with(45 * 45 - 1, NAN));
      for (const KernelEntry* kernel : kernels_for(shared_gpu(), type)) {
        if (type == F16 && !kernel->tilings) continue;
        operands.multiply(shared_gpu(), *kernel);
        CHECK_MESSAGE(operands.error() <= 1e-5, describe(*kernel, operands));
      }
    }
  }

  TEST_CASE("subnormal values count, even on a device that flushes them") {
    Random random(5);
    std::normal_distribution<double> normal;
    Operands operands(array_of(F32, {33, 47}, [&](std::size_t at) { return normal(random) * (at < 47 ? 1e-40 : 1); }),
                      array_of(F32, {47, 21}, [&](std::size_t) { return normal(random) * 1e20; }));
    operands.multiply(shared_gpu(), matmul::plain_kernel());
    CHECK(operands.error() <= 1e-5);
    if (!shared_gpu().info().fp64) return skip("the device has no f64 arithmetic");
    for (const auto& [left, right] : {std::pair(1e-310, 1e300), std::pair(1e-154, 1e-154)}) {
      Operands doubles(array_of(F64, {2, 100}, [&](std::size_t) { return left; }),
                       array_of(F64, {100, 2}, [&](std::size_t) { return right; }));
      doubles.multiply(shared_gpu(), matmul::plain_kernel());
      CHECK(doubles.error() <= 1e-13);
    }
  }
}

}  // namespace
}  // namespace gpuc::test
