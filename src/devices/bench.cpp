#include "devices/bench.hpp"

#include <algorithm>
#include <functional>

#include "base/checked.hpp"
#include "base/timing.hpp"

namespace gpuc::devices {
namespace {

constexpr std::size_t workgroup = 128;

// The median of several samples, after one to warm up.
double typical(std::size_t repeats, const std::function<double()>& sample) {
  sample();
  std::vector<double> samples(repeats);
  std::ranges::generate(samples, sample);
  return median(samples);
}

double giga_per_second(const Context& gpu, double amount, Batch& batch) {
  const auto once = [&] { return batch.timed().submit().device_ms(); };
  if (gpu.info().type != DeviceType::Software) warm_up(once);
  return amount / typical(5, once) / 1e6;
}

void measure_memory(const Context& gpu, Rates& rates) {
  constexpr std::size_t stream_bytes_per_group = workgroup * 64;
  const std::size_t ample = gpu.info().type == DeviceType::Discrete ? gibibyte : 64 * mebibyte;  // Well past any cache.
  const std::size_t most = std::min({ample, gpu.info().limits.buffer_range, gpu.memory_budget() / 2});
  const std::size_t groups = std::max<std::size_t>(most / stream_bytes_per_group, 1);
  const Tensor from = gpu.tensor<std::uint32_t>({groups * stream_bytes_per_group / 4});
  const Tensor to = gpu.tensor<std::uint32_t>(from.shape());
  gpu.dispatch(gpu.compile(ShaderSource::embedded("devices/noise.comp")), {from}, {.threads = from.size()});
  const Kernel stream = gpu.compile(ShaderSource::embedded("devices/stream.comp"));
  rates.copy_gbps = giga_per_second(gpu, 2 * static_cast<double>(from.size_bytes()),
                                    gpu.batch().dispatch(stream, {from, to}, {.groups = groups}));

  const Tensor part = to.slice(0, std::min(to.size(), 16 * mebibyte));
  const Staging host = gpu.staging(part.size_bytes());
  rates.download_gbps = giga_per_second(gpu, static_cast<double>(part.size_bytes()), gpu.batch().download(part, host));
  rates.upload_gbps = giga_per_second(gpu, static_cast<double>(part.size_bytes()), gpu.batch().upload(host, part));
}

double measure_latency(const Context& gpu) {
  const Kernel empty = gpu.compile("layout(local_size_x = 1) in; void main() {}");
  return typical(101, [&] {
    const Stopwatch watch;
    gpu.dispatch(empty, {}, {.groups = 1}).wait();
    return watch.elapsed_ms();
  });
}

// Grows the grid until it runs long enough to time, whatever the device's size.
double peak_gflops(const Context& gpu, const Kernel& kernel, std::size_t flops_per_group_iteration) {
  constexpr std::uint32_t iterations = 256;
  constexpr double long_enough_ms = 10;
  constexpr std::size_t max_groups = 1 << 20;
  const Tensor sink = gpu.tensor<float>({1024});
  for (std::size_t groups = 4;; groups *= 4) {
    Batch batch = gpu.batch();
    batch.dispatch(kernel, {sink}, {.groups = groups, .push = iterations}).timed();
    if (typical(1, [&] { return batch.submit().device_ms(); }) < long_enough_ms && groups < max_groups) continue;
    return giga_per_second(gpu, static_cast<double>(groups * iterations * flops_per_group_iteration), batch);
  }
}

double arithmetic_gflops(const Context& gpu, const std::string& pair_type) {
  constexpr std::uint32_t chains = 8;
  constexpr std::uint32_t unrolled = 8;
  const Kernel kernel =
      gpu.compile(ShaderSource::embedded("devices/arithmetic.comp"),
                  {.defines = {{"PAIR", pair_type}}, .constants = {{"CHAINS", chains}, {"UNROLLED", unrolled}}});
  return peak_gflops(gpu, kernel, workgroup * chains * unrolled * 4);
}

double tensor_gflops(const Context& gpu) {
  constexpr std::uint32_t chains = 8;
  const auto [m, n, k] = gpu.info().tensor_cores.at(DType::F16);
  const Kernel kernel =
      gpu.compile(ShaderSource::embedded("devices/tensor.comp"),
                  {.constants = {{"CHAINS", chains}, {"FRAGMENT_M", m}, {"FRAGMENT_N", n}, {"FRAGMENT_K", k}},
                   .whole_subgroups = true});
  return peak_gflops(gpu, kernel, workgroup / gpu.info().subgroup_size * chains * m * n * k * 2);
}

}  // namespace

Rates measure(const Context& gpu) {
  Rates rates;
  measure_memory(gpu, rates);
  rates.dispatch_ms = measure_latency(gpu);
  rates.f32_gflops = arithmetic_gflops(gpu, "vec2");
  if (gpu.info().fp16) rates.f16_gflops = arithmetic_gflops(gpu, "f16vec2");
  if (gpu.info().fp64) rates.f64_gflops = arithmetic_gflops(gpu, "dvec2");
  if (!gpu.info().tensor_cores.empty()) rates.tensor_f16_gflops = tensor_gflops(gpu);
  return rates;
}

}  // namespace gpuc::devices
