// The split kernel keeps its promise of accuracy, or hands the work to `plain`.

#include <cmath>

#include "matmul/matrix.hpp"
#include "support/check.hpp"
#include "support/device.hpp"

namespace gpuc::test {
namespace {

bool has_split() {
  const std::string reason = matmul::kernel_named("split")->why_unavailable(shared_gpu().info(), DType::F32);
  if (!reason.empty()) skip(reason);
  return reason.empty();
}

// Checks the result, and returns the kernel that made it.
std::string checked_product(const Change& in_a, const Change& in_b, std::size_t depth = 320) {
  Operands operands = changed_normal_values(DType::F32, {40, 48, depth}, in_a, in_b);
  std::string kernel = operands.multiply(shared_gpu(), *matmul::kernel_named("split"));
  CHECK(operands.error() <= 1e-5);
  return kernel;
}

TEST_SUITE("device") {
  TEST_CASE("split takes ordinary data, whatever the scale of each line") {
    if (!has_split()) return;
    const Change scaled = [](double value, std::size_t line, std::size_t) {
      return value * std::pow(10, static_cast<int>(line % 21) - 10);
    };
    const Change sparse = [](double value, std::size_t line, std::size_t depth) {
      return depth == 5 + line ? std::round(value * 9) : 0;
    };
    const Change positive = [](double value, std::size_t, std::size_t) { return 1 + std::abs(value); };
    CHECK(checked_product(unchanged, unchanged) == "split");
    CHECK(checked_product(scaled, scaled) == "split");
    CHECK(checked_product(sparse, sparse) == "split");
    CHECK(checked_product(positive, positive, 4096) == "split");
    for (const double odd : {40.0, 1e-20}) {
      CHECK(checked_product(with_one(odd), unchanged) == "split");
      CHECK(checked_product(unchanged, with_one(odd)) == "split");
    }
  }

  TEST_CASE("split falls back to plain for values that it cannot represent") {
    if (!has_split()) return;
    for (const double odd : {double{INFINITY}, double{NAN}, 1e30}) {
      CHECK(checked_product(with_one(odd), unchanged) == "plain");
      CHECK(checked_product(unchanged, with_one(odd)) == "plain");
    }
    checked_product(with_one(70000), with_one(-70000));
    CHECK(checked_product(tilted(1), tilted(-1)) == "plain");
    const Change tiny = [](double value, std::size_t, std::size_t) { return value * 1e-30; };
    CHECK(checked_product(tiny, unchanged) == "plain");
  }

  TEST_CASE("split is accurate or declines, over random spreads of magnitude and sparsity") {
    if (!has_split()) return;
    Random random(7);
    std::map<std::string, int> runs;
    for (int round = 0; round < 40; ++round) {
      const Change in_a = any_spread(random, 30);
      ++runs[checked_product(in_a, any_spread(random, 30))];
    }
    CHECK(runs["split"] > 0);
    CHECK(runs["plain"] > 0);
  }
}

}  // namespace
}  // namespace gpuc::test
