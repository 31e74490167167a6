#include "matmul/bench.hpp"

#include <algorithm>
#include <functional>

#include "array/convert.hpp"
#include "base/checked.hpp"
#include "base/timing.hpp"
#include "matmul/cpu.hpp"
#include "matmul/stream.hpp"
#include "matmul/verify.hpp"

namespace gpuc::matmul {
namespace {

constexpr std::size_t whole_repeats = 5;
constexpr std::size_t resident_repeats = 41;

using Multiply = std::function<void(const Product&)>;

// A smaller product over the same memory: as good as any for timing and checking, since it reads the values afresh.
Product shrunk(const Product& whole, const Dims& dims) {
  const std::size_t element = size_of(whole.type);
  return {whole.type, whole.a.first(dims.m * dims.k * element), whole.b.first(dims.k * dims.n * element),
          whole.c.first(dims.m * dims.n * size_of(sum_type(whole.type))), dims};
}

// From a small product to the whole one, doubling the work each time.
std::vector<Dims> trial_sizes(Dims dims) {
  constexpr std::size_t smallest_side = 256;
  std::vector<Dims> sizes{dims};
  while (std::max({dims.m, dims.n, dims.k}) > smallest_side) {
    std::size_t& longer_of_b = dims.n >= dims.k ? dims.n : dims.k;
    std::size_t& longest = dims.m >= longer_of_b ? dims.m : longer_of_b;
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
  const std::vector<Dims> sizes = trial_sizes(whole.dims);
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

// Chooses the size, checks one run, and times some more from host memory to host memory.
Measurement measure_whole(std::string_view name, const Multiply& multiply, const Product& whole, double budget_ms) {
  const Stopwatch watch;
  const Product product = shrunk(whole, affordable_size(multiply, whole, budget_ms / 5));
  std::ranges::fill(product.c, 0xff);
  multiply(product);
  const Accuracy accuracy = require_accuracy(name, product);
  const std::vector<double> times =
      repeat(whole_repeats, watch, budget_ms * 3 / 4, [&] { return time_of(multiply, product); });
  return {std::string(name),         product.type, median(times), median(times),
          accuracy.relative_error(), times.size(), product.dims};
}

Measurement measure_kernel(const Context& gpu, const Contender& contender, const Product& whole, double budget_ms,
                           const std::stop_token& stop) {
  const Stopwatch watch;
  std::optional<Runner> runner;
  std::vector<double> times;
  const Multiply multiply = [&](const Product& product) {
    runner.emplace(gpu, *contender.kernel, product.type, product.dims,
                   product.dims == whole.dims ? contender.tiling : std::nullopt, Watcher{stop});
    multiply_on_device(*runner, product);
    times.push_back(runner->tally().device_ms);
  };
  Measurement result = measure_whole(contender.kernel->name, multiply, whole, budget_ms);
  times.erase(times.begin(), times.end() - narrow<std::ptrdiff_t>(result.repeats));

  // Only with no transfers between runs does the device stay at its working clock.
  if (runner.value().plan().block == result.timed && watch.elapsed_ms() + result.total_ms < budget_ms) {
    const DeviceProduct resident = upload_operands(gpu, shrunk(whole, result.timed));
    const auto once = [&] { return runner->run(resident); };
    if (gpu.info().type != DeviceType::Software) warm_up(once);
    times = repeat(resident_repeats, watch, budget_ms, once);
  }
  result.kernel = runner.value().kernel_name();
  result.median_ms = median(times);
  result.repeats = times.size();
  return result;
}

Measurement measure_rounded(const Context& gpu, const Contender& contender, const Product& whole, double budget_ms,
                            const std::stop_token& stop) {
  const Dims& dims = whole.dims;
  const Array a = convert(whole.a, whole.type, {dims.m, dims.k}, contender.type);
  const Array b = convert(whole.b, whole.type, {dims.k, dims.n}, contender.type);
  Measurement result =
      measure_kernel(gpu, contender, {contender.type, a.bytes(), b.bytes(), whole.c, dims}, budget_ms, stop);
  Accuracy accuracy;
  accuracy.check(shrunk(whole, result.timed), affordable_samples(result.timed));
  result.rel_error = accuracy.relative_error();
  return result;
}

}  // namespace

std::vector<Measurement> bench(const Context& gpu, const std::vector<Contender>& contenders, const Product& product,
                               double budget_ms, const std::stop_token& stop, const std::function<void()>& on_result) {
  const double share_ms = budget_ms / static_cast<double>(contenders.size() + 1);
  std::vector<Measurement> results;
  results.reserve(contenders.size() + 1);
  for (const Contender& contender : contenders) {
    const auto measure = contender.type == product.type ? measure_kernel : measure_rounded;
    results.push_back(measure(gpu, contender, product, share_ms, stop));
    on_result();
  }
  const Multiply on_cpu = [&](const Product& part) { multiply_on_cpu(part, {stop}); };
  results.push_back(measure_whole("cpu", on_cpu, product, share_ms));
  for (Measurement& result : results) {
    const double scale = product.dims.flops() / result.timed.flops();
    result.median_ms *= scale;
    result.total_ms *= scale;
  }
  return results;
}

}  // namespace gpuc::matmul
