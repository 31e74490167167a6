#include "commands/calc/answer.hpp"

#include <cmath>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "calc/cells.hpp"
#include "calc/summary.hpp"
#include "commands/calc/problem.hpp"
#include "formats/convert.hpp"
#include "term/progress.hpp"

namespace gpuc::calc {
namespace {

void check_usage(const Request& request, const Job& job) {
  if (request.range && !request.colour_map && !request.bins)
    fail_usage("a range goes with a colour map or a histogram");
  if (request.range && request.bins && (*request.range)[0] > (*request.range)[1])
    fail_usage("a histogram's range must rise");
  if (request.colour_map && !request.output) fail_usage("a colour map needs an output, such as -o map.png");
  if (request.colour_map && request.dtype && !is_float(*request.dtype))
    fail_usage("a colour map gives 8-bit pixels, so the dtype can only be a float");
  if (request.output && job.call.is_stdout(*request.output) && (request.stats || request.bins || request.bench))
    fail_usage("the report and the data cannot both go to stdout; name an output file");
}

// Puts `nodata` in place of what is not finite, and gives how many other cells had that value already.
template <class Real>
std::size_t mark_gaps(std::span<Real> values, double nodata) {
  const auto mark = static_cast<Real>(nodata);
  const auto taken = static_cast<std::size_t>(std::ranges::count(values, mark));
  std::ranges::replace_if(values, [](Real value) { return !std::isfinite(value); }, mark);
  return taken;
}

Array fit(Array values, DType dtype) {
  try {
    return convert(std::move(values), dtype);
  } catch (const Error& error) {
    const std::string_view cause = error.what();  // Its place is only that within a chunk.
    fail("a cell{}; use a wider --dtype, clip(), or --result-nodata", cause.substr(cause.find(" holds")));
  }
}

void write_values(const Problem& problem, ArrayOutput& output, const Watcher& watcher, Job& job) {
  const Formula& formula = problem.formula;
  const RasterInfo& result = problem.result;
  const bool rounds = !is_float(result.dtype) && result.dtype != DType::Bool;
  output.begin(result, problem.has_deep_input);
  const Evaluator evaluator(job.gpu(), formula, storing(formula, rounds ? std::nullopt : result.nodata, rounds),
                            watcher);
  if (output.room() && result.dtype == formula.type) return evaluator.run_into(*output.room());
  std::size_t mistaken = 0;
  evaluator.run([&](ByteView bytes, std::size_t cells) {
    if (result.dtype == formula.type) return output.append(bytes);
    Array values(formula.type, {cells});
    std::ranges::copy(bytes, values.bytes().begin());
    if (rounds && result.nodata)
      mistaken += formula.type == DType::F32 ? mark_gaps(values.values<float>(), *result.nodata)
                                             : mark_gaps(values.values<double>(), *result.nodata);
    const Array fitted = fit(std::move(values), result.dtype);
    output.append(fitted.bytes());
  });
  if (mistaken > 0)
    job.log.notice(
        fmt::format("warning: {} results are {}, which also means no data; choose another value with --result-nodata",
                    mistaken, *result.nodata));
}

void write_colours(const Problem& problem, const Ending& ending, ArrayOutput& output, const Watcher& watcher,
                   Job& job) {
  const Shape& shape = problem.formula.shape;
  if (shape.size() != 2)
    fail("a colour map needs rows and columns, but the result is {}; pick a band with FILE:1", format_shape(shape));
  output.begin({DType::U8, {shape[0], shape[1], 4}, {}, problem.result.geo});
  Evaluator(job.gpu(), problem.formula, ending, watcher).run([&](ByteView rgba, std::size_t /*cells*/) {
    output.append(rgba);
  });
}

Json check(const Formula& formula, Job& job) {
  const ProfiledStage stage(job.profiler(), "verify");
  const auto [checked, error, tolerance] = verify(job.gpu(), formula);
  if (error > tolerance) fail("verify failed: the largest error is {:.2g}, and the tolerance {}", error, tolerance);
  job.log.notice(fmt::format("verified {} cells on the CPU: largest error {:.2g}", checked, error));
  return {{"checked", checked}, {"max_error", error}, {"tolerance", tolerance}};
}

Json measure(const Formula& formula, const Request& request, const Context& gpu) {
  if (element_count(formula.shape) == 0) fail("there are no cells to time");
  const auto [cells, bytes, ms] =
      Evaluator(gpu, formula, request.stats ? summarising(gpu) : storing(formula, {}, false)).measure();
  return {{"timed_cells", cells}, {"median_ms", ms}, {"gb_per_second", static_cast<double>(bytes) / ms / 1e6}};
}

}  // namespace

Json answer(const Request& request, OpenRasters& rasters, Job& job) {
  check_usage(request, job);
  std::optional<ArrayOutput> output;
  if (request.output) {
    const bool is_bare = request.colour_map && !request.format && extension_of(*request.output).empty();
    output.emplace(*request.output, is_bare ? ImageFormat::Png : request.format, job);
  }
  const Problem problem = pose(request, rasters, job);
  const Formula& formula = problem.formula;
  const Context gpu = job.gpu();
  Json report{{"device", gpu.info().name}, {"shape", formula.shape}, {"dtype", name_of(problem.result.dtype)}};
  if (job.options.verify) report["verify"] = check(formula, job);

  const bool summarises = request.stats || (!request.range && (request.bins || request.colour_map));
  const std::size_t passes = (summarises ? 1U : 0U) + (request.bins ? 1U : 0U) + (output ? 1U : 0U);
  Progress progress(job.log, "thousand cells", passes * ceil_div(element_count(formula.shape), 1024));
  const bool prints = request.output && job.call.is_stdout(*request.output);
  const Watcher watcher{job.call.stop,
                        [&](std::size_t cells) {
                          if (!prints) progress.advance(ceil_div(cells, 1024));
                        },
                        job.profiler()};

  const Statistics stats = summarises ? summarise(gpu, formula, watcher) : Statistics();
  const std::array range =
      request.range.value_or(stats.count == 0 ? std::array{0.0, 1.0} : std::array{stats.min, stats.max});
  if (request.stats)
    report.update({{"count", stats.count},
                   {"min", stats.min},
                   {"max", stats.max},
                   {"sum", stats.sum},
                   {"mean", stats.mean},
                   {"std", stats.deviation}});
  if (request.bins) {
    const auto [edges, counts] = histogram(gpu, formula, *request.bins, range, watcher);
    report["histogram"] = {{"edges", edges}, {"counts", counts}};
  }
  if (request.bench) report.update(measure(formula, request, gpu));
  if (!output) return report;

  if (request.colour_map) {
    write_colours(problem, painting(gpu, *request.colour_map, range), *output, watcher, job);
    report["range"] = range;
  } else {
    write_values(problem, *output, watcher, job);
  }
  output->commit();
  report["output"] = *request.output;
  return report;
}

}  // namespace gpuc::calc
