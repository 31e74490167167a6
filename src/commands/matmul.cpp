#include "commands/matmul.hpp"

#include <cmath>

#include "base/cancellation.hpp"
#include "base/checked.hpp"
#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "calc/resident.hpp"
#include "commands/array_output.hpp"
#include "commands/json.hpp"
#include "commands/matmul/bench.hpp"
#include "commands/matmul/problem.hpp"
#include "commands/matmul/tuning.hpp"
#include "formats/convert.hpp"
#include "formats/element.hpp"
#include "matmul/cpu.hpp"
#include "matmul/overflow.hpp"
#include "matmul/resident.hpp"
#include "matmul/stream.hpp"
#include "matmul/verify.hpp"
#include "term/progress.hpp"

namespace gpuc {
namespace {

// What did the work.
struct Maker {
  std::string kernel;
  std::string device;
  std::optional<Tensor> result = {};  // If it is still on the device.
};

void check_usage(const MatmulOptions& options, const Job& job) {
  if (options.tune) {
    if (job.cpu_was_asked()) fail_usage("--tune is for Vulkan kernels, so it cannot go with --device cpu");
    if (options.n || !options.inputs.empty() || options.output || options.dtype || options.kernel || options.bench) {
      fail_usage("--tune tries its own sizes, types and kernels; give it alone");
    }
    return;
  }
  if (options.n && !options.inputs.empty()) fail_usage("give two arrays or --n, not both");
  if (!options.n && (options.m || options.k || options.seed)) fail_usage("--m, --k and --seed go with --n");
  if (!options.n && options.inputs.size() != 2) fail_usage("matmul needs two arrays, or --n; see 'gpuc matmul --help'");
  if (options.all_kernels && !options.bench) fail_usage("--kernel all goes with --bench");
  if (options.bench && job.cpu_was_asked()) fail_usage("--bench always uses Vulkan, so it cannot go with --device cpu");
  if (options.kernel && job.cpu_was_asked())
    fail_usage("--kernel names a Vulkan kernel, so it cannot go with --device cpu");
  if (options.bench && options.output && job.call.is_stdout(*options.output)) {
    fail_usage("--bench and the data cannot both go to stdout; name an output file");
  }
}

// Nothing if the product is not to be written.
std::optional<ArrayFormat> format_of(const MatmulOptions& options) {
  if (options.format || (!options.output && (options.bench || options.n)))
    return options.output || !options.bench ? options.format : std::nullopt;
  const std::string extension = extension_of(options.output.value_or("-"));
  const std::optional<ArrayFormat> format = value_named(array_formats, extension.empty() ? "csv" : extension);
  if (!format)
    fail_usage("{}: unknown array format '{}'; use {}, or --format", *options.output, extension,
               join(names_in(array_formats), ", "));
  return format;
}

// The rates are those of one core, of a modest GPU, and of the copies through the host.
Estimate estimate(const MatmulProblem& problem) {
  const DType type = problem.a.dtype();
  const double core_flops_per_ms = !is_float(type) ? 6e6 : type == DType::F64 ? 4.5e7 : 9e7;
  const double gpu_flops_per_ms = size_of(type) == 8 ? 2e9 : 2e10;
  constexpr double bytes_per_ms = 1e7;
  constexpr double round_trips_ms = 0.5;
  const auto parts = static_cast<double>(problem.shapes.parts());
  const double flops = problem.shapes.dims().flops() * parts;
  const auto bytes =
      static_cast<double>(problem.a.bytes().size() + problem.b.bytes().size() + problem.c.bytes().size());
  return {flops / core_flops_per_ms / speed_up(available_threads()),
          flops / gpu_flops_per_ms + bytes / bytes_per_ms + parts * round_trips_ms};
}

bool uses_buffers(const MatmulProblem& problem, const MatmulOptions& options) {
  return problem.unfetched[0] || problem.unfetched[1] || Job::buffer_name(options.output.value_or(""));
}

std::optional<Tensor> multiply_in_place(matmul::Runner& runner, const MatmulProblem& problem) {
  if (!matmul::can_multiply_in_place(runner, problem.shapes, problem.a.dtype())) return std::nullopt;
  const auto on_device = [&](const Array& array, const std::optional<Tensor>& buffer) {
    if (buffer) return *buffer;
    Tensor tensor = runner.gpu().tensor(array.dtype(), array.shape());
    tensor.write(array.bytes());
    return tensor;
  };
  return matmul::multiply_in_place(runner, on_device(problem.a, problem.unfetched[0]),
                                   on_device(problem.b, problem.unfetched[1]));
}

const matmul::KernelEntry& choose_kernel(const MatmulProblem& problem, const MatmulOptions& options, Job& job) {
  const Context gpu = job.gpu();
  const matmul::KernelEntry& kernel =
      options.kernel ? *options.kernel : matmul::default_kernel(gpu.info(), problem.a.dtype(), problem.shapes.dims());
  job.log.detail(fmt::format("kernel: {}, {}", kernel.name,
                             options.kernel ? "as asked" : "the fastest for this device, type and shape"));
  return kernel;
}

bool runs_on_device(const MatmulProblem& problem, const MatmulOptions& options, Job& job) {
  uses_buffers(problem, options) ? job.use_vulkan("a named buffer") : job.place(estimate(problem));
  if (job.on_cpu()) return false;
  const std::string lack = matmul::why_type_is_missing(job.gpu().info(), problem.a.dtype());
  if (lack.empty() || options.kernel) return true;
  job.log.notice(fmt::format("{}, so the CPU does this product; --dtype f32 would use the device", lack));
  return false;
}

Maker multiply_on_device(MatmulProblem& problem, const MatmulOptions& options, const matmul::Watcher& watcher,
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
  std::size_t mended_rows = 0;
  for (std::size_t i = 0; i < problem.shapes.parts(); ++i)
    mended_rows += matmul::multiply_on_device(runner, problem.part(i));
  if (const matmul::Tally& tally = runner.tally(); tally.declined > 0) {
    job.log.detail(fmt::format("kernel: {} took over {} of {} blocks, because {}", matmul::plain_kernel().name,
                               tally.declined, tally.submissions, tally.why_declined));
  }
  if (mended_rows > 0) {
    job.log.detail(
        fmt::format("the CPU redid {} rows, because the device may flush their subnormal values", mended_rows));
  }
  return {runner.kernel_name(), job.device_name()};
}

Maker multiply(MatmulProblem& problem, const MatmulOptions& options, Job& job) {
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

Json verify(MatmulProblem& problem, Job& job) {
  const ProfiledStage stage(job.profiler(), "verify");
  matmul::Accuracy accuracy;
  const std::size_t count = problem.shapes.parts();
  for (std::size_t i = 0; i < count; ++i) {
    accuracy.check(problem.part(i), ceil_div(matmul::affordable_samples(problem.shapes.dims()), count));
  }
  const std::string errors = fmt::format("relative error {:.2g}, worst entry {:.2g} of |A||B|",
                                         accuracy.relative_error(), accuracy.worst_entry);
  if (accuracy.out_of_tolerance > 0) {
    fail("verify failed: {} of {} entries are out of tolerance; {}", accuracy.out_of_tolerance, accuracy.checked,
         errors);
  }
  const DType type = problem.a.dtype();
  const std::string_view reference = !is_float(type)      ? "integer arithmetic"
                                     : type == DType::F64 ? "long double"
                                                          : "float64";
  const std::string caveat =
      problem.rounded ? fmt::format(", not counting the operands' rounding to {}", name_of(type)) : "";
  job.log.notice(fmt::format("verified {} entries against {}: {}{}", accuracy.checked, reference, errors, caveat));
  return {{"checked", accuracy.checked},
          {"rel_error", accuracy.relative_error()},
          {"max_error", accuracy.worst_entry},
          {"tolerance", matmul::entry_tolerance(type, problem.shapes.dims().k)}};
}

double checksum_of(const Array& array) {
  return with_element(array.dtype(), [&]<class Element>(Element) {
    double sum = 0;
    for (const Element element : view_as<Element>(array.bytes())) sum += static_cast<double>(number_of(element));
    return sum;
  });
}

void report(const MatmulProblem& problem, const Maker& maker, const Json& verification, Job& job) {
  const matmul::Dims& dims = problem.shapes.dims();
  const std::string_view type = name_of(problem.a.dtype());
  const double checksum = checksum_of(problem.c);
  if (!job.options.json) {
    job.print(fmt::format("{} @ {} {}, {} on {}: checksum {:.9g}\n", format_shape(problem.a.shape()),
                          format_shape(problem.b.shape()), type, maker.kernel, maker.device, checksum));
    return;
  }
  const Shape& a = problem.a.shape();
  Json json{{"device", maker.device},
            {"m", a.size() > 1 ? a[a.size() - 2] : 1},
            {"n", dims.n},
            {"k", dims.k},
            {"dtype", type},
            {"shape", problem.c.shape()},
            {"kernel", maker.kernel},
            {"checksum", checksum}};
  if (!verification.is_null()) json["verify"] = verification;
  job.print(json_line(json));
}

}  // namespace

void run_matmul(const MatmulOptions& options, Job& job) {
  if (options.list_kernels) return list_matmul_kernels(job);
  check_usage(options, job);
  if (options.tune) return tune_matmul(job);
  const std::optional<ArrayFormat> format = format_of(options);
  std::optional<ArrayOutput> destination;
  if (format) destination.emplace(options.output.value_or("-"), *format, job);
  options.bench || options.kernel ? job.use_vulkan(options.bench ? "--bench" : "--kernel") : job.warm_up();
  MatmulProblem problem = pose_problem(options, job);
  if (format && !Job::buffer_name(options.output.value_or("-")))
    require_writable(*format, problem.c.shape(), options.output.value_or("-") == "-" ? "stdout" : *options.output);
  if (options.bench) {
    const matmul::Dims& dims = problem.shapes.dims();
    if (problem.shapes.parts() * dims.count != 1 || dims.flops() == 0)
      fail("--bench times one matrix product, not a batch or an empty one");
    problem.fetch_operands();
    bench_matmul(problem.part(0), choose_kernel(problem, options, job), options.all_kernels, job);
    if (!destination) return;
  }
  const Maker maker = multiply(problem, options, job);
  for (std::size_t i = 0; i < problem.shapes.parts(); ++i) matmul::require_no_overflow(problem.part(i));
  const Json verification = job.options.verify ? verify(problem, job) : Json();
  if (problem.logical) problem.c = convert(std::move(problem.c), DType::Bool);
  if (destination) {
    if (maker.result) {
      destination->write(calc::ResidentRaster(*maker.result));
    } else {
      destination->begin({problem.c.dtype(), problem.c.shape()});
      destination->append(problem.c.bytes());
    }
    destination->commit();
  }
  if (maker.result && job.options.json) maker.result->read(problem.c.bytes());
  if (!options.bench && (job.options.json || !destination)) report(problem, maker, verification, job);
}

}  // namespace gpuc
