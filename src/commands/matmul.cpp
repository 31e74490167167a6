#include "commands/matmul.hpp"

#include <cmath>

#include "base/cancellation.hpp"
#include "base/checked.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "commands/json.hpp"
#include "commands/matmul/bench.hpp"
#include "commands/matmul/problem.hpp"
#include "commands/matmul/tuning.hpp"
#include "formats/convert.hpp"
#include "formats/element.hpp"
#include "matmul/cpu.hpp"
#include "matmul/overflow.hpp"
#include "matmul/stream.hpp"
#include "matmul/verify.hpp"
#include "term/progress.hpp"

namespace gpuc {
namespace {

// What did the work.
struct Maker {
  std::string kernel;
  std::string device;
};

struct Destination {
  Output output;
  ArrayFormat format;
};

void check_usage(const MatmulOptions& options, const Job& job) {
  if (options.tune) {
    if (job.on_cpu()) fail_usage("--tune is for Vulkan kernels, so it cannot go with --device cpu");
    if (options.n || !options.inputs.empty() || options.output || options.dtype || options.kernel || options.bench) {
      fail_usage("--tune tries its own sizes, types and kernels; give it alone");
    }
    return;
  }
  if (options.n && !options.inputs.empty()) fail_usage("give two arrays or --n, not both");
  if (!options.n && (options.m || options.k || options.seed)) fail_usage("--m, --k and --seed go with --n");
  if (!options.n && options.inputs.size() != 2) fail_usage("matmul needs two arrays, or --n; see 'gpuc matmul --help'");
  if (options.all_kernels && !options.bench) fail_usage("--kernel all goes with --bench");
  if (options.bench && job.on_cpu()) fail_usage("--bench always uses Vulkan, so it cannot go with --device cpu");
  if (options.kernel && job.on_cpu()) fail_usage("--kernel names a Vulkan kernel, so it cannot go with --device cpu");
  if (options.bench && options.output && job.call.is_stdout(*options.output)) {
    fail_usage("--bench and the data cannot both go to stdout; name an output file");
  }
}

std::optional<Destination> open_destination(const MatmulOptions& options, const Job& job) {
  if (!options.output && (options.bench || (options.n && !options.format))) return std::nullopt;
  const std::string path = options.output.value_or("-");
  job.keep_stdout_for_one(path);
  const std::string extension = extension_of(path);
  std::optional<ArrayFormat> format = options.format ? options.format : value_named(array_formats, extension);
  if (!format && !extension.empty()) {
    fail_usage("{}: unknown array format '{}'; use {}, or --format", path, extension,
               join(names_in(array_formats), ", "));
  }
  if (format == ArrayFormat::Npy) return Destination{job.call.create_binary(path), *format};
  return Destination{job.call.create(path), format.value_or(ArrayFormat::Csv)};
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
    std::ranges::fill(problem.c.bytes(), 0);
    return {std::string(kernel.name), job.device_name()};
  }
  matmul::Runner runner(job.gpu(), kernel, type, dims, stored_tiling(kernel, type, dims, job), watcher);
  if (const matmul::Dims& block = runner.plan().block; block != dims) {
    job.log.detail(fmt::format("streaming in blocks of {0}x{2} @ {2}x{1}", block.m, block.n, block.k));
  }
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
  std::optional<Destination> destination = open_destination(options, job);
  job.warm_up();
  MatmulProblem problem = pose_problem(options, job);
  if (destination) require_writable(destination->format, problem.c.shape(), destination->output.name());

  if (options.bench) {
    const matmul::Dims& dims = problem.shapes.dims();
    if (problem.shapes.parts() * dims.count != 1 || dims.flops() == 0)
      fail("--bench times one matrix product, not a batch or an empty one");
    bench_matmul(problem.part(0), choose_kernel(problem, options, job), options.all_kernels, job);
    if (!destination) return;
  }
  const Maker maker = multiply(problem, options, job);
  for (std::size_t i = 0; i < problem.shapes.parts(); ++i) matmul::require_no_overflow(problem.part(i));
  const Json verification = job.options.verify ? verify(problem, job) : Json();
  if (problem.logical) problem.c = convert(std::move(problem.c), DType::Bool);
  if (destination) {
    const ProfiledStage stage(job.profiler(), "write");
    write_array(destination->output, problem.c, destination->format);
    throw_if_cancelled(job.call.stop);
    destination->output.commit();
  }
  if (!options.bench && (job.options.json || !destination)) report(problem, maker, verification, job);
}

}  // namespace gpuc
