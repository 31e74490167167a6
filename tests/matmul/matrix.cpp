#include "matmul/matrix.hpp"

#include <algorithm>
#include <cmath>

#include "array/convert.hpp"
#include "matmul/stream.hpp"

namespace gpuc::test {

Array array_of(DType type, const Shape& shape, const std::function<double(std::size_t)>& value) {
  Array array(DType::F64, shape);
  std::size_t place = 0;
  for (double& element : array.values<double>()) element = value(place++);
  return convert(std::move(array), type);
}

Array small_integers(DType type, const Shape& shape, Random& random) {
  std::uniform_int_distribution<int> pick(is_signed(type) ? -8 : 0, 8);
  return array_of(type, shape, [&](std::size_t) { return pick(random); });
}

Array any_values(DType type, const Shape& shape, Random& random) {
  std::normal_distribution<double> normal;
  const int most = size_of(type) == 1 ? 127 : size_of(type) == 4 ? 700 : 1 << 20;
  std::uniform_int_distribution<int> whole(is_signed(type) ? -most - 1 : 0, most);
  return array_of(type, shape, [&](std::size_t) { return is_float(type) ? normal(random) : whole(random); });
}

std::vector<double> values_of(const Array& array) {
  const Array wide = convert(array.bytes(), array.dtype(), array.shape(), DType::F64);
  return {wide.values<double>().begin(), wide.values<double>().end()};
}

Operands::Operands(Array left, Array right)
    : a(std::move(left)),
      b(std::move(right)),
      dims{a.shape()[a.shape().size() - 2], b.shape().back(), a.shape().back(),
           b.shape().size() == 3 ? b.shape()[0] : 1},
      shared_a(a.shape().size() < b.shape().size()),
      c(matmul::sum_type(a.dtype()), {dims.count, dims.m, dims.n}) {}

std::string Operands::multiply(const Context& gpu, const matmul::KernelEntry& kernel,
                               std::optional<matmul::Tiling> tiling) {
  std::ranges::fill(c.bytes(), 0x7f);
  matmul::Runner runner(gpu, kernel, a.dtype(), dims, tiling);
  matmul::multiply_on_device(runner, product());
  return runner.kernel_name();
}

double Operands::error() const {
  const std::vector<double> left = values_of(a);
  const std::vector<double> right = values_of(b);
  const std::vector<double> got = values_of(c);
  double worst = 0;
  for (std::size_t at = 0; at < got.size(); ++at) {
    const std::size_t row = shared_a ? at / dims.n % dims.m : at / dims.n;
    const std::size_t top = at / (dims.m * dims.n) * dims.k * dims.n + at % dims.n;
    long double exact = 0;
    long double magnitude = 0;
    for (std::size_t d = 0; d < dims.k; ++d) {
      const long double term = static_cast<long double>(left[row * dims.k + d]) * right[top + d * dims.n];
      exact += term;
      magnitude += std::abs(term);
    }
    if (got[at] == exact || (std::isnan(got[at]) && std::isnan(exact))) continue;
    if (!std::isfinite(got[at]) || !std::isfinite(exact)) return INFINITY;
    worst = std::max(worst, static_cast<double>(std::abs(got[at] - exact) / magnitude));
  }
  return worst;
}

double unchanged(double value, std::size_t /*line*/, std::size_t /*depth*/) { return value; }

Change with_one(double odd) {
  return [odd](double value, std::size_t line, std::size_t depth) { return line == 7 && depth == 3 ? odd : value; };
}

Change tilted(double sign) {
  return [sign](double value, std::size_t, std::size_t depth) {
    return value * std::pow(10, sign * (static_cast<int>(depth % 25) - 12));
  };
}

Change any_spread(Random& random, std::uint64_t most_octaves) {
  const auto octaves = static_cast<double>(random() % most_octaves);
  const std::uint64_t one_in = random() % 2 == 0 ? 1 : 1 + random() % 100;
  return [&random, octaves, one_in](double value, std::size_t, std::size_t) {
    return random() % one_in == 0 ? value * std::exp2(std::uniform_real_distribution(0.0, octaves)(random)) : 0;
  };
}

Operands changed_normal_values(DType type, const matmul::Dims& dims, const Change& in_a, const Change& in_b) {
  Random random(6);
  std::normal_distribution<double> normal;
  Array a =
      array_of(type, {dims.m, dims.k}, [&](std::size_t at) { return in_a(normal(random), at / dims.k, at % dims.k); });
  Array b =
      array_of(type, {dims.k, dims.n}, [&](std::size_t at) { return in_b(normal(random), at % dims.n, at / dims.n); });
  return {std::move(a), std::move(b)};
}

std::vector<const matmul::KernelEntry*> kernels_for(const Context& gpu, DType type) {
  std::vector<const matmul::KernelEntry*> usable;
  for (const matmul::KernelEntry& kernel : matmul::kernels()) {
    if (kernel.why_unavailable(gpu.info(), type).empty()) usable.push_back(&kernel);
  }
  return usable;
}

}  // namespace gpuc::test
