// The modular kernel keeps the f64 bound on every entry, or hands the work to `plain`.

#include <cmath>

#include "base/checked.hpp"
#include "matmul/matrix.hpp"
#include "matmul/stream.hpp"
#include "support/check.hpp"
#include "support/device.hpp"

namespace gpuc::test {
namespace {

using matmul::Dims;

const matmul::KernelEntry& modular() { return *matmul::kernel_named("modular"); }

bool has_modular() {
  const std::string reason = modular().why_unavailable(shared_gpu().info(), DType::F64);
  if (!reason.empty()) skip(reason);
  return reason.empty();
}

double documented_bound(const Dims& dims) { return static_cast<double>(dims.k + 1) * 0x1p-53; }

// Checks the result against long double, and returns how many moduli made it: 0 if `plain` did.
std::size_t moduli_for(const Change& in_a, const Change& in_b, const Dims& dims = {40, 48, 320}) {
  Operands operands = changed_normal_values(DType::F64, dims, in_a, in_b);
  matmul::Runner runner(shared_gpu(), modular(), DType::F64, dims);
  matmul::multiply_on_device(runner, operands.product());
  CHECK_MESSAGE(operands.error() <= documented_bound(dims), dims.m, "x", dims.n, "x", dims.k);
  return runner.tally().most_moduli;
}

double rectified(double value, std::size_t /*line*/, std::size_t /*depth*/) { return std::max(value, 0.0); }

Change times(double factor) {
  return [factor](double value, std::size_t, std::size_t) { return value * factor; };
}

TEST_SUITE("device") {
  TEST_CASE("modular takes ordinary data, whatever the scale of each line") {
    if (!has_modular()) return;
    const Change scaled = [](double value, std::size_t line, std::size_t) {
      return line == 3 ? 0 : value * std::pow(10, static_cast<int>(line % 21) * 10 - 100);
    };
    const Change identity = [](double, std::size_t line, std::size_t depth) { return line == depth ? 1 : 0; };
    const Change triangular = [](double value, std::size_t line, std::size_t depth) {
      return depth > line ? 0 : value;
    };
    const std::size_t usual = moduli_for(unchanged, unchanged);
    CHECK((usual == 14 || usual == 15));
    for (const Change& change : {scaled, Change(rectified), identity, triangular, with_one(1e3), with_one(1e-310)}) {
      CHECK(moduli_for(change, unchanged) > 0);
      CHECK(moduli_for(unchanged, change) > 0);
    }
    CHECK(moduli_for(scaled, scaled) > 0);
    CHECK(moduli_for(triangular, triangular) > usual);
    CHECK(moduli_for(times(1e250), times(1e-250)) > 0);
    CHECK(moduli_for(times(0), unchanged) == 1);
  }

  TEST_CASE("modular needs few moduli for whole numbers, and is exact even where an entry reaches its norms' product") {
    if (!has_modular()) return;
    for (const double largest : {1.0, 127.0, 255.0, 0x1p20 - 1}) {
      const Change alike = [largest](double, std::size_t line, std::size_t) { return line % 2 ? largest : -largest; };
      const Change whole = [largest](double value, std::size_t, std::size_t) {
        return std::round(value * largest / 5);
      };
      for (const Change& change : {alike, whole}) {
        Operands operands = changed_normal_values(DType::F64, {20, 24, 1024}, change, change);
        CHECK(operands.multiply(shared_gpu(), modular()) == "modular");
        CHECK(operands.error() == 0);
        CHECK(moduli_for(change, change) <= 7);
      }
    }
  }

  TEST_CASE("modular is at least about as accurate as plain") {
    if (!has_modular()) return;
    for (const std::size_t k : {16U, 100U, 1000U}) {
      Operands operands = changed_normal_values(DType::F64, {40, 48, k}, unchanged, unchanged);
      operands.multiply(shared_gpu(), matmul::plain_kernel());
      const double plain_error = operands.error();
      CHECK(operands.multiply(shared_gpu(), modular()) == "modular");
      CHECK(operands.error() <= 1.5 * plain_error);
    }
  }

  TEST_CASE("modular falls back to plain for values that it cannot represent") {
    if (!has_modular()) return;
    for (const double odd : {double{INFINITY}, double{NAN}, 1e300}) {
      CHECK(moduli_for(with_one(odd), unchanged) == 0);
      CHECK(moduli_for(unchanged, with_one(odd)) == 0);
    }
    CHECK(moduli_for(with_one(1e30), rectified) == 0);
    CHECK(moduli_for(times(0), with_one(NAN)) == 0);
    CHECK(moduli_for(times(1e-145), times(1e-145)) == 0);
    CHECK(moduli_for(tilted(1), tilted(-1)) == 0);
  }

  TEST_CASE("modular is accurate or declines, over random shapes, spreads of magnitude and sparsity") {
    if (!has_modular()) return;
    Random random(11);
    std::map<std::size_t, int> runs;
    for (int round = 0; round < 120; ++round) {
      const Dims dims{1 + random() % 40, 1 + random() % 40, 1 + random() % (round % 3 == 0 ? 8 : 700)};
      const Change in_a = any_spread(random, 40);
      ++runs[moduli_for(in_a, any_spread(random, 40), dims)];
    }
    CHECK(runs[0] > 0);
    for (std::size_t moduli = 16; moduli <= 20; ++moduli) CHECK_MESSAGE(runs[moduli] > 0, moduli);
  }

  TEST_CASE("modular streams, and only the blocks that it cannot hold go to plain") {
    if (!has_modular()) return;
    ContextOptions options = device_options();
    options.max_memory = mebibyte;
    const Context gpu(options);
    const Dims dims{201, 150, 501};
    for (const double odd : {1.0, double{NAN}}) {
      Operands operands = changed_normal_values(DType::F64, dims, with_one(odd), unchanged);
      CHECK(operands.multiply(gpu, modular()) == (odd == 1 ? "modular" : "modular+plain"));
      CHECK(operands.error() <= documented_bound(dims));
    }
  }
}

}  // namespace
}  // namespace gpuc::test
