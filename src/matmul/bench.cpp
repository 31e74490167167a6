#include "matmul/bench.hpp"

#include <algorithm>
#include <functional>
#include <limits>

#include "base/cancellation.hpp"
#include "base/checked.hpp"
#include "base/fail.hpp"
#include "base/timing.hpp"
#include "matmul/cpu.hpp"
#include "matmul/device.hpp"
#include "matmul/verify.hpp"

namespace gpuc::matmul {
namespace {

constexpr std::size_t whole_repeats = 5;
constexpr std::size_t resident_repeats = 41;

using Multiply = std::function<void(const Product&)>;

// A smaller product over the same memory: as good as any for timing and checking, since it reads the values afresh.
Product shrunk(const Product& whole, const Dims& dims) {
  return {whole.a.first(dims.m * dims.k), whole.b.first(dims.k * dims.n), whole.c.first(dims.m * dims.n), dims};
}

// From a small product to the whole one, doubling the work each time.
std::vector<Dims> ladder(Dims dims) {
  constexpr std::size_t smallest_side = 256;
  std::vector<Dims> sizes{dims};
  while (std::max({dims.m, dims.n, dims.k}) > smallest_side) {
    std::size_t& longest = dims.m >= std::max(dims.n, dims.k) ? dims.m : dims.n >= dims.k ? dims.n : dims.k;
    longest = round_up(ceil_div(longest, 2), 4);
    sizes.insert(sizes.begin(), dims);
  }
  return sizes;
}

double time_of(const Multiply& multiply, const Product& product) {
  const Stopwatch watch;
  multiply(product);
  return watch.elapsed_ms();
}

// The largest size that should run in `limit_ms`, found by trying smaller ones.
Dims affordable_size(const Multiply& multiply, const Product& whole, double limit_ms) {
  const std::vector<Dims> sizes = ladder(whole.dims);
  for (std::size_t i = 0; i + 1 < sizes.size(); ++i) {
    double ms = time_of(multiply, shrunk(whole, sizes[i]));
    if (ms * whole.dims.flops() / sizes[i].flops() < limit_ms) break;
    // The first run of a size may have compiled a pipeline.
    if (ms < limit_ms / 8 || i == 0) ms = time_of(multiply, shrunk(whole, sizes[i]));
    if (2 * ms > limit_ms) return sizes[i];
  }
  return whole.dims;
}

// Takes up to `most` samples, and at least one, stopping when another would pass `deadline_ms` on `watch`.
std::vector<double> repeat(std::size_t most, const Stopwatch& watch, double deadline_ms,
                           const std::function<double()>& sample) {
  std::vector<double> samples;
  double cost_ms = 0;
  while (samples.empty() || (samples.size() < most && watch.elapsed_ms() + cost_ms < deadline_ms)) {
    const Stopwatch one;
    samples.push_back(sample());
    cost_ms = one.elapsed_ms();
  }
  return samples;
}

// Settles the size, checks one run, and times some more from host memory to host memory.
Measurement measure_whole(std::string_view name, const Multiply& multiply, const Product& whole, double budget_ms) {
  const Stopwatch watch;
  const Product product = shrunk(whole, affordable_size(multiply, whole, budget_ms / 5));
  std::ranges::fill(product.c, std::numeric_limits<float>::quiet_NaN());
  multiply(product);
  Accuracy accuracy;
  accuracy.check(product, affordable_samples(product.dims));
  if (accuracy.out_of_tolerance > 0) {
    fail("kernel {} is wrong in {} of {} entries checked", name, accuracy.out_of_tolerance, accuracy.checked);
  }
  const std::vector<double> times =
      repeat(whole_repeats, watch, budget_ms * 3 / 4, [&] { return time_of(multiply, product); });
  return {std::string(name), median(times), median(times), accuracy.relative_error(), times.size(), product.dims};
}

Measurement measure_kernel(const Context& gpu, const KernelEntry& kernel, const Product& whole, double budget_ms,
                           const std::stop_token& stop) {
  const Stopwatch watch;
  DeviceMatmul matmul(gpu, kernel, stop);
  std::vector<double> times;
  const Multiply multiply = [&](const Product& product) {
    const double before_ms = matmul.tally().device_ms;
    matmul.multiply(product);
    times.push_back(matmul.tally().device_ms - before_ms);
  };
  Measurement result = measure_whole(kernel.name, multiply, whole, budget_ms);
  times.erase(times.begin(), times.end() - narrow<std::ptrdiff_t>(result.repeats));

  // Only with no transfers between runs does the device stay at its working clock.
  const Product product = shrunk(whole, result.timed);
  if (matmul.block_size(product.dims) == product.dims && watch.elapsed_ms() + result.total_ms < budget_ms) {
    const DeviceProduct resident{gpu.upload(product.a), gpu.upload(product.b), gpu.tensor<float>({product.c.size()}),
                                 product.dims};
    const auto once = [&] { return matmul.run(resident); };
    if (gpu.info().type != DeviceType::Software) warm_up(once);
    times = repeat(resident_repeats, watch, budget_ms, once);
  }
  result.kernel = matmul.kernel_name();
  result.median_ms = median(times);
  result.repeats = times.size();
  return result;
}

}  // namespace

std::vector<Measurement> bench(const Context& gpu, const std::vector<const KernelEntry*>& chosen,
                               const Product& product, double budget_ms, const std::stop_token& stop) {
  if (product.dims.flops() == 0) fail("there is nothing to time in an empty product");
  const double share_ms = budget_ms / static_cast<double>(chosen.size() + 1);
  std::vector<Measurement> results;
  results.reserve(chosen.size() + 1);
  for (const KernelEntry* kernel : chosen) results.push_back(measure_kernel(gpu, *kernel, product, share_ms, stop));
  const Multiply on_cpu = [&](const Product& part) {
    throw_if_cancelled(stop);
    multiply_on_cpu(part);
  };
  results.push_back(measure_whole("cpu", on_cpu, product, share_ms));
  for (Measurement& result : results) {
    const double scale = product.dims.flops() / result.timed.flops();
    result.median_ms *= scale;
    result.total_ms *= scale;
  }
  return results;
}

}  // namespace gpuc::matmul
