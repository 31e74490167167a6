#include "commands/matmul.hpp"

#include <algorithm>
#include <numeric>

#include "base/cancellation.hpp"
#include "base/checked.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "commands/json.hpp"
#include "commands/matmul_bench.hpp"
#include "formats/npy.hpp"
#include "matmul/cpu.hpp"
#include "matmul/device.hpp"
#include "matmul/random.hpp"
#include "matmul/shapes.hpp"
#include "matmul/verify.hpp"

namespace gpuc {
namespace {

using matmul::Broadcast;

struct Operands {
  Array a;
  Array b;
};

// A product of whole arrays, with room for its result.
struct Problem {
  explicit Problem(Operands given)
      : operands(std::move(given)), shapes(operands.a.shape(), operands.b.shape()), c(DType::F32, shapes.result()) {}

  matmul::Product part(std::size_t index) {
    return shapes.part(index, operands.a.values<float>(), operands.b.values<float>(), c.values<float>());
  }

  Operands operands;
  Broadcast shapes;
  Array c;
};

struct Destination {
  Output output;
  ArrayFormat format;
};

void check_usage(const MatmulOptions& options, const Job& job) {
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
  if (!options.output && (options.n || options.bench)) return std::nullopt;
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

Array read_operand(Input& input, const MatmulOptions& options) {
  const NpyHeader header = read_npy_header(input);
  if (header.dtype != DType::F32 && !options.dtype) {
    fail("{}: it holds {}, and matmul works in f32; --dtype f32 converts it", input.name(), name_of(header.dtype));
  }
  return to_f32(read_npy_data(input, header));
}

Operands read_operands(const MatmulOptions& options, const Job& job) {
  const ProfiledStage stage(job.profiler(), "read");
  Input first = job.call.open(options.inputs[0]);
  Array a = read_operand(first, options);
  if (options.inputs[0] == "-" && options.inputs[1] == "-") return {std::move(a), read_operand(first, options)};
  Input second = job.call.open(options.inputs[1]);
  return {std::move(a), read_operand(second, options)};
}

Operands random_operands(const MatmulOptions& options, const Job& job) {
  const ProfiledStage stage(job.profiler(), "generate");
  const std::size_t n = *options.n;
  const std::size_t m = options.m.value_or(n);
  const std::size_t k = options.k.value_or(n);
  const auto bytes = [](std::size_t rows, std::size_t columns) {
    return checked_product(rows, columns, 4 * sizeof(float)) / 4;
  };
  require_host_memory(bytes(m, k) + bytes(k, n) + bytes(m, n), "the three matrices");
  const std::uint64_t seed = options.seed.value_or(0);
  return {matmul::random_normal({m, k}, seed, 0), matmul::random_normal({k, n}, seed, 1)};
}

const matmul::KernelEntry& choose_kernel(const MatmulOptions& options, const matmul::Dims& dims, Job& job) {
  const matmul::KernelEntry& kernel = options.kernel ? *options.kernel : matmul::default_kernel(job.gpu().info(), dims);
  job.gpu();
  job.log.detail(fmt::format("kernel: {}, {}", kernel.name,
                             options.kernel ? "as asked" : "the fastest for this device and shape"));
  return kernel;
}

// Returns the name of the kernel that ran.
std::string multiply(Problem& problem, const MatmulOptions& options, Job& job) {
  if (job.on_cpu()) {
    const ProfiledStage stage(job.profiler(), "multiply");
    for (std::size_t i = 0; i < problem.shapes.count(); ++i) {
      throw_if_cancelled(job.call.stop);
      matmul::multiply_on_cpu(problem.part(i));
    }
    return "cpu";
  }
  matmul::DeviceMatmul device(job.gpu(), choose_kernel(options, problem.shapes.dims(), job), job.call.stop);
  for (std::size_t i = 0; i < problem.shapes.count(); ++i) device.multiply(problem.part(i));
  if (const matmul::Tally& tally = device.tally(); tally.declined_blocks > 0) {
    job.log.detail(fmt::format("kernel: {} took over {} of {} blocks, because {}", matmul::kernels().front().name,
                               tally.declined_blocks, tally.blocks, tally.why_declined));
  }
  if (const std::size_t rows = device.tally().mended_rows; rows > 0) {
    job.log.detail(fmt::format("the CPU redid {} rows, because the device may flush their subnormal values", rows));
  }
  return device.kernel_name();
}

Json verify(Problem& problem, Job& job) {
  const ProfiledStage stage(job.profiler(), "verify");
  matmul::Accuracy accuracy;
  const std::size_t count = problem.shapes.count();
  for (std::size_t i = 0; i < count; ++i) {
    accuracy.check(problem.part(i), ceil_div(matmul::affordable_samples(problem.shapes.dims()), count));
  }
  const std::string errors = fmt::format("relative error {:.2g}, worst entry {:.2g} of |A||B|",
                                         accuracy.relative_error(), accuracy.worst_entry);
  if (accuracy.out_of_tolerance > 0) {
    fail("verify failed: {} of {} entries are out of tolerance; {}", accuracy.out_of_tolerance, accuracy.checked,
         errors);
  }
  job.log.notice(fmt::format("verified {} entries against float64: {}", accuracy.checked, errors));
  return {{"checked", accuracy.checked},
          {"rel_error", accuracy.relative_error()},
          {"max_error", accuracy.worst_entry},
          {"tolerance", matmul::entry_tolerance}};
}

void report(const Problem& problem, const std::string& kernel, const Json& verification, Job& job) {
  const auto [m, n, k] = problem.shapes.dims();
  const std::span<const float> c = problem.c.values<float>();
  const double checksum = std::accumulate(c.begin(), c.end(), 0.0);
  if (!job.options.json) {
    job.print(fmt::format("{0}x{2} @ {2}x{1} f32, {3} on {4}: checksum {5:.9g}\n", m, n, k, kernel, job.device_name(),
                          checksum));
    return;
  }
  Json json{{"device", job.device_name()},
            {"m", m},
            {"n", n},
            {"k", k},
            {"dtype", "f32"},
            {"shape", problem.c.shape()},
            {"kernel", kernel},
            {"checksum", checksum}};
  if (!verification.is_null()) json["verify"] = verification;
  job.print(json_line(json));
}

}  // namespace

void run_matmul(const MatmulOptions& options, Job& job) {
  if (options.list_kernels) return list_matmul_kernels(job);
  check_usage(options, job);
  std::optional<Destination> destination = open_destination(options, job);
  job.warm_up();
  Problem problem(options.n ? random_operands(options, job) : read_operands(options, job));
  if (destination) require_writable(destination->format, problem.c.shape(), destination->output.name());

  if (options.bench) {
    if (problem.shapes.count() != 1) fail("--bench times one matrix product, not a batch or an empty one");
    bench_matmul(problem.part(0), choose_kernel(options, problem.shapes.dims(), job), options.all_kernels, job);
    if (!destination) return;
  }
  const std::string kernel = multiply(problem, options, job);
  const Json verification = job.options.verify ? verify(problem, job) : Json();
  if (destination) {
    const ProfiledStage stage(job.profiler(), "write");
    write_array(destination->output, problem.c, destination->format);
    throw_if_cancelled(job.call.stop);
    destination->output.commit();
  }
  if (!options.bench && (job.options.json || !destination)) report(problem, kernel, verification, job);
}

}  // namespace gpuc
