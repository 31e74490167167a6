#include "matmul/runner.hpp"

#include "base/checked.hpp"
#include "base/fail.hpp"
#include "matmul/pass.hpp"

namespace gpuc::matmul {
namespace {

std::unique_ptr<Multiplier> prepare(const Context& gpu, const KernelEntry& kernel, DType type, const Dims& dims,
                                    std::optional<Tiling> tiling) {
  const DeviceInfo& device = gpu.info();
  if (const std::string reason = kernel.why_unavailable(device, type); !reason.empty()) {
    fail_device("kernel {} cannot run on {}: {}", kernel.name, device.name, reason);
  }
  if (!tiling && kernel.tilings) tiling = default_tiling(kernel.tilings(device, type), device, dims);
  return kernel.prepare(gpu, type, tiling.value_or(Tiling()));
}

void for_each_band(const DeviceProduct& whole, std::size_t band,
                   const std::function<void(const DeviceProduct&)>& work) {
  const auto [m, n, k, count] = whole.dims;
  if (band >= m) return work(whole);
  for (std::size_t row = 0; row < m; row += band) {
    const std::size_t rows = std::min(band, m - row);
    work({whole.a.slice(row * k, rows * k), whole.b, whole.c.slice(row * n, rows * n), {rows, n, k}});
  }
}

}  // namespace

Runner::Runner(Context gpu, const KernelEntry& kernel, DType type, const Dims& dims, std::optional<Tiling> tiling,
               Watcher watcher)
    : gpu_(std::move(gpu)),
      kernel_(kernel),
      type_(type),
      watcher_(std::move(watcher)),
      chosen_(prepare(gpu_, kernel, type, dims, tiling)),
      fallback_(prepare(gpu_, plain_kernel(), type, dims, {})),
      plan_(plan_product(dims, type, kernel, *chosen_, gpu_.info(), gpu_.memory_budget())) {}

double Runner::run(const DeviceProduct& block, bool keep) {
  double device_ms = 0;
  for_each_band(block, plan_.band, [&](const DeviceProduct& band) { device_ms += run_band(band, keep); });
  tally_.device_ms += device_ms;
  return device_ms;
}

double Runner::run_band(const DeviceProduct& band, bool keep) {
  const std::size_t depth = std::min(plan_.slice_depth, band.dims.k);
  const std::size_t slices = ceil_div(band.dims.k, depth);
  const bool gathered = keep || slices > 1;
  DeviceProduct product = band;
  if (gathered) product.c = gpu_.tensor(sum_type(type_), {slices, band.c.size()});

  KernelRun result = chosen_->run(product, depth);
  ++tally_.submissions;
  tally_.most_moduli = std::max(tally_.most_moduli, result.moduli);
  if (result.declined.empty()) {
    watcher_.finished(band.dims.flops());
  } else {
    ++tally_.declined;
    tally_.why_declined = result.declined;
    for_each_band(product, plan_.fallback_band, [&](const DeviceProduct& part) {
      result.device_ms += fallback_->run(part, depth).device_ms;
      watcher_.finished(part.dims.flops());
    });
  }
  return result.device_ms + (gathered ? gather(product.c, band, slices, keep) : 0);
}

double Runner::gather(const Tensor& partials, const DeviceProduct& band, std::size_t slices, bool keep) const {
  const Kernel kernel = gpu_.compile(shader_named("gather"), {.defines = {type_define(sum_type(type_))}});
  const std::array push{narrow<std::uint32_t>(band.dims.m * band.dims.n), narrow<std::uint32_t>(band.dims.count),
                        narrow<std::uint32_t>(slices), keep ? 1U : 0U};
  const Extent groups = grid_of(ceil_div(band.c.size(), kernel.workgroup_size()[0]));
  return gpu_.batch()
      .dispatch(kernel, {partials, band.c}, {.groups = groups, .push = push})
      .timed_as_whole()
      .submit()
      .device_ms();
}

std::string Runner::kernel_name() const {
  if (tally_.declined == 0) return std::string(kernel_.name);
  if (tally_.declined == tally_.submissions) return std::string(plain_kernel().name);
  return fmt::format("{}+{}", kernel_.name, plain_kernel().name);
}

}  // namespace gpuc::matmul
