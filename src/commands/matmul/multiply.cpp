#include "commands/matmul/multiply.hpp"

#include <cmath>

#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "commands/matmul/tuning.hpp"
#include "matmul/cpu.hpp"
#include "matmul/resident.hpp"
#include "matmul/stream.hpp"
#include "matmul/types.hpp"
#include "term/progress.hpp"

namespace gpuc {
namespace {

// The rates are those of one core, of a modest GPU, and of the copies through the host.
Estimate estimate(const MatmulProblem& problem) {
  const DType type = problem.a.dtype();
  const double blas_flops_per_ms = type == DType::F64 ? 4.5e7 : 9e7;
  const double core_flops_per_ms = is_float(type) ? blas_flops_per_ms : 6e6;
  const double gpu_flops_per_ms = size_of(type) == 8 ? 2e9 : 2e10;
  constexpr double bytes_per_ms = 1e7;
  constexpr double round_trips_ms = 0.5;
  const auto parts = static_cast<double>(problem.shapes.parts());
  const double flops = problem.shapes.dims().flops() * parts;
  const auto bytes = static_cast<double>(problem.a.size_bytes() + problem.b.size_bytes() + problem.c.size_bytes());
  return {flops / core_flops_per_ms / speed_up(available_threads()),
          flops / gpu_flops_per_ms + bytes / bytes_per_ms + parts * round_trips_ms, flops / gpu_flops_per_ms};
}

bool uses_buffers(const MatmulProblem& problem, const MatmulOptions& options) {
  return problem.a.tensor() || problem.b.tensor() || buffer_name(options.output.value_or(""));
}

std::optional<Tensor> multiply_in_place(matmul::Runner& runner, const MatmulProblem& problem) {
  if (!matmul::can_multiply_in_place(runner, problem.shapes, problem.a.dtype())) return std::nullopt;
  return matmul::multiply_in_place(runner, problem.a.to_device(runner.gpu()), problem.b.to_device(runner.gpu()));
}

bool runs_on_device(const MatmulProblem& problem, const MatmulOptions& options, Job& job) {
  // A device that is still opening leaves time for this.
  if (job.may_use_device() && job.runtime.is_opening()) {
    const std::array operands{&problem.a, &problem.b};
    parallel_for(operands.size(), operands.size(), [&](std::size_t i) {
      if (operands.at(i)->is_on_host()) prefault(operands.at(i)->bytes());
    });
  }
  if (job.on_cpu()) return false;
  const DType type = problem.a.dtype();
  const auto lack_of = [&](const DeviceInfo& device) {
    return matmul::why_type_is_missing(device, type).empty() ? "" : fmt::format("{} arithmetic", name_of(type));
  };
  if (options.kernel || lack_of(job.gpu().info()).empty()) return true;
  // Named buffers stay on the server's own device.
  const std::string lack = uses_buffers(problem, options) ? matmul::why_type_is_missing(job.gpu().info(), type)
                                                          : job.move_to_device_for(lack_of, Job::Fallback::Cpu);
  if (lack.empty()) return true;
  job.log.notice(fmt::format("{}, so the CPU does this product; --dtype f32 would use the device", lack));
  return false;
}

MatmulResult multiply_on_device(MatmulProblem& problem, const MatmulOptions& options, const matmul::Watcher& watcher,
                                Job& job) {
  const matmul::KernelEntry& kernel = choose_kernel(problem, options, job);
  const matmul::Dims& dims = problem.shapes.dims();
  const DType type = problem.a.dtype();
  if (dims.flops() == 0 || problem.shapes.parts() == 0) {
    problem.fetch_operands();
    std::ranges::fill(problem.c.bytes(), 0);
    return {std::string(kernel.name), job.device_name()};
  }
  matmul::Runner runner(job.gpu(), kernel, type, dims, stored_tiling(kernel, type, dims, job), watcher);
  if (const matmul::Dims& block = runner.plan().block; block != dims) {
    job.log.detail(fmt::format("streaming in blocks of {0}x{2} @ {2}x{1}", block.m, block.n, block.k));
  }
  if (uses_buffers(problem, options) && !job.options.verify) {
    if (const std::optional<Tensor> c = multiply_in_place(runner, problem))
      return {runner.kernel_name(), job.device_name(), c};
  }
  problem.fetch_operands();
  std::size_t redone_rows = 0;
  for (std::size_t i = 0; i < problem.shapes.parts(); ++i)
    redone_rows += matmul::multiply_on_device(runner, problem.part(i));
  if (const matmul::Tally& tally = runner.tally(); tally.declined > 0) {
    job.log.detail(fmt::format("kernel: {} took over {} of {} blocks, because {}", matmul::plain_kernel().name,
                               tally.declined, tally.submissions, tally.why_declined));
  }
  if (const std::size_t moduli = runner.tally().most_moduli) job.log.detail(fmt::format("kernel: {} moduli", moduli));
  if (redone_rows > 0) {
    job.log.detail(
        fmt::format("the CPU redid {} rows, because the device may flush their subnormal values", redone_rows));
  }
  return {runner.kernel_name(), job.device_name()};
}

}  // namespace

const matmul::KernelEntry& choose_kernel(const MatmulProblem& problem, const MatmulOptions& options, Job& job) {
  const Context gpu = job.gpu();
  const matmul::KernelEntry& kernel =
      options.kernel ? *options.kernel : matmul::default_kernel(gpu, problem.a.dtype(), problem.shapes.dims());
  job.log.detail(fmt::format("kernel: {}, {}", kernel.name,
                             options.kernel ? "as asked" : "the fastest for this device, type and shape"));
  return kernel;
}

void place_product(const MatmulProblem& problem, const MatmulOptions& options, Job& job) {
  if (problem.a.size_bytes() + problem.c.size_bytes() >= 512 * mebibyte) job.runtime.want_transfer_queue();
  if (uses_buffers(problem, options)) {
    job.use_vulkan("a named buffer");
  } else {
    job.place(estimate(problem));
  }
}

MatmulResult multiply(MatmulProblem& problem, const MatmulOptions& options, Job& job) {
  const bool on_device = runs_on_device(problem, options, job);
  const auto gigas = [](double flops) { return static_cast<std::size_t>(std::ceil(flops / 1e9)); };
  const double total = problem.shapes.dims().flops() * static_cast<double>(problem.shapes.parts());
  Progress progress(job.log, "GFLOP", gigas(total));
  double done = 0;
  const matmul::Watcher watcher{job.call.stop, [&](double flops) {
                                  const double before = std::exchange(done, std::min(total, done + flops));
                                  progress.advance(gigas(done) - gigas(before));
                                }};
  if (on_device) return multiply_on_device(problem, options, watcher, job);
  problem.fetch_operands();
  const ProfiledStage stage(job.profiler(), "multiply");
  for (std::size_t i = 0; i < problem.shapes.parts(); ++i) matmul::multiply_on_cpu(problem.part(i), watcher);
  return {"cpu", "cpu"};
}

}  // namespace gpuc
