#include "commands/matmul.hpp"

#include <cmath>

#include "array/annotated.hpp"
#include "array/convert.hpp"
#include "array/element.hpp"
#include "base/cancellation.hpp"
#include "base/checked.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "commands/matmul/bench.hpp"
#include "commands/matmul/multiply.hpp"
#include "commands/matmul/problem.hpp"
#include "commands/matmul/tuning.hpp"
#include "io/selection.hpp"
#include "matmul/overflow.hpp"
#include "matmul/verify.hpp"
#include "runtime/array_output.hpp"
#include "runtime/json.hpp"

namespace gpuc {
namespace {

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
  const std::string extension = extension_of(split_output(options.output.value_or("-")).file);
  const std::optional<ArrayFormat> format = value_named(array_formats, extension.empty() ? "csv" : extension);
  if (!format)
    fail_usage("{}: unknown array format '{}'; use {}, or --format", *options.output, extension,
               join(names_in(array_formats), ", "));
  return format;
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

void report(const MatmulProblem& problem, const MatmulResult& made, const Json& verification, Job& job) {
  const matmul::Dims& dims = problem.shapes.dims();
  const std::string_view type = name_of(problem.a.dtype());
  const double checksum = checksum_of(problem.c);
  if (!job.options.json) {
    job.print(fmt::format("{} @ {} {}, {} on {}: checksum {:.9g}\n", format_shape(problem.a.shape()),
                          format_shape(problem.b.shape()), type, made.kernel, made.device, checksum));
    return;
  }
  const Shape& a = problem.a.shape();
  Json json{{"device", made.device}, {"m", a.size() > 1 ? a[a.size() - 2] : 1},
            {"n", dims.n},           {"k", dims.k},
            {"dtype", type},         {"shape", problem.c.shape()},
            {"kernel", made.kernel}, {"checksum", checksum}};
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
  if (options.bench || options.kernel) job.use_vulkan(options.bench ? "--bench" : "--kernel");
  job.warm_up();
  MatmulProblem problem = open_problem(options, job);
  if (format && !buffer_name(options.output.value_or("-")))
    require_writable(*format, problem.c.shape(), options.output.value_or("-") == "-" ? "stdout" : *options.output);
  if (options.bench) {
    const matmul::Dims& dims = problem.shapes.dims();
    if (problem.shapes.parts() * dims.count != 1 || dims.flops() == 0)
      fail("--bench times one matrix product, not a batch or an empty one");
    problem.fetch_operands();
    bench_matmul(problem.part(0), choose_kernel(problem, options, job), options.all_kernels, job);
    if (!destination) return;
  }
  place_product(problem, options, job);
  if (destination) destination->protect(problem.inputs, options.force);
  const std::optional<Array> in_place = destination && !problem.logical
                                            ? destination->begin_in_place({problem.c.dtype(), problem.c.shape()})
                                            : std::nullopt;
  if (in_place) problem.c = *in_place;
  const MatmulResult made = multiply(problem, options, job);
  // A result that stays on the device is of floats.
  for (std::size_t i = 0; !made.result && i < problem.shapes.parts(); ++i) matmul::require_no_overflow(problem.part(i));
  const Json verification = job.options.verify ? verify(problem, job) : Json();
  if (problem.logical) problem.c = convert(std::move(problem.c), DType::Bool);
  if (destination) {
    if (made.result && in_place) {
      made.result->read(in_place->bytes());
    } else if (made.result) {
      destination->write(AnnotatedArray(Array(*made.result)));
    } else if (!in_place) {
      destination->begin({problem.c.dtype(), problem.c.shape()});
      destination->append(problem.c.bytes());
    }
    destination->commit();
  }
  if (made.result && job.options.json) made.result->read(problem.c.bytes());
  if (!options.bench && (job.options.json || !destination)) report(problem, made, verification, job);
}

}  // namespace gpuc
