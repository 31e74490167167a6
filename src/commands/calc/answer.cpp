#include "commands/calc/answer.hpp"

#include "base/fail.hpp"
#include "base/text.hpp"
#include "calc/cells.hpp"
#include "calc/summary.hpp"
#include "calc/verify.hpp"
#include "commands/calc/top_table.hpp"
#include "term/progress.hpp"

namespace gpuc::calc {
namespace {

void check_usage(const Request& request, const Job& job) {
  if (request.range && !request.colour_map && !request.bins)
    fail_usage("a range goes with a colour map or a histogram");
  if (request.top && (request.colour_map || request.dtype == DType::Bool))
    fail_usage("--top gives a table, not a picture or conditions");
  if (request.packing.compression && !request.output) fail_usage("--compress needs an output that is a TIFF");
  if (request.colour_map && !request.output) fail_usage("a colour map needs an output, such as -o map.png");
  if (request.colour_map && request.dtype && !is_float(*request.dtype))
    fail_usage("a colour map gives 8-bit pixels, so the dtype can only be a float");
  if (request.output && job.call.is_stdout(*request.output) && request.has_report())
    fail_usage("the report and the data cannot both go to stdout; name an output file");
}

bool needs_statistics(const Request& request) {
  return request.stats || (!request.range && (request.bins || request.colour_map));
}

Processor choose_processor(const Formula& formula, Job& job) {
  const std::string lack = job.move_to_device_for(
      [&](const DeviceInfo& device) { return formula.needs_f64() && !device.fp64 ? "f64" : ""; }, Job::Fallback::Cpu);
  if (lack.empty()) return job.gpu();
  job.log.notice(fmt::format("{}, so the CPU does this", lack));
  return std::nullopt;
}

// An integer result's NaN and infinities are gaps too, if the user has a use for gaps.
bool may_have_gaps(const Problem& problem) { return problem.formula.result().may_be_gap || problem.marker.value; }

void produce_values(const Problem& problem, const Processor& processor, const Formula& formula, const Watcher& watcher,
                    const ArrayOutput::Append& append) {
  const DType dtype = problem.result.dtype;
  for_each_chunk(processor, formula, watcher, [&](const Cells& cells) -> std::function<void()> {
    Bytes valid(may_have_gaps(problem) ? cells.size() : 0);
    for (std::size_t i = 0; i < valid.size(); ++i) valid[i] = cells.has_data(i) ? 1 : 0;
    if (is_float(dtype) && dtype == cells.dtype())
      return [&append, cells, valid = std::move(valid)] { append(cells.values(), valid); };
    const auto values = std::make_shared<Array>(converted(cells, dtype, valid));
    return [&append, values, valid = std::move(valid)] { append(values->bytes(), valid); };
  });
}

void write_values(const Problem& problem, const Processor& processor, ArrayOutput& output, const Watcher& watcher) {
  const bool converts_on_device = problem.result.dtype == DType::F32 && is_whole(problem.formula.result().type);
  const Formula formula = converts_on_device ? problem.formula.converted_to(Type::F32) : problem.formula;
  const auto produce = [&](const ArrayOutput::Append& append) {
    produce_values(problem, processor, formula, watcher, append);
  };
  if (may_have_gaps(problem)) return output.write_with_gaps(problem.result, problem.marker, produce);

  output.begin(problem.result);
  const Step& result = formula.result();
  const bool is_stored_as_wanted =
      stored_dtype(result.type) == problem.result.dtype && !result.has_state() && result.type != Type::Long;
  if (is_stored_as_wanted && processor && output.room() && processor->owns(*output.room()))
    return store_into(*processor, formula, *output.room(), watcher);
  produce([&](ByteView elements, ByteView /*valid*/) { output.append(elements); });
}

void begin_colours(const Problem& problem, ArrayOutput& output) {
  const Shape& shape = problem.result.shape;
  if (shape.size() != 2)
    fail("a colour map needs rows and columns, but the result is {}; pick a band with FILE:1", format_shape(shape));
  output.begin(
      {.dtype = DType::U8, .shape = {shape[0], shape[1], 4}, .geo = problem.result.geo, .colours = BandColours::Rgba});
}

Json check(const Formula& formula, const Context& gpu, Job& job) {
  const ProfiledStage stage(job.profiler(), "verify");
  const auto [checked, error, tolerance] = verify(gpu, formula, {job.call.stop});
  if (error > tolerance) fail("verify failed: the largest error is {:.2g}, and the tolerance {}", error, tolerance);
  job.log.notice(fmt::format("verified {} cells on the CPU: largest error {:.2g}", checked, error));
  return {{"checked", checked}, {"max_error", error}, {"tolerance", tolerance}};
}

Json bench_report(const Formula& formula, const Request& request, const Processor& processor) {
  if (element_count(formula.shape()) == 0) fail("there are no cells to time");
  if (!processor) fail_device("--bench times a device, and none can do this");
  const std::optional<Formula> summarised = request.stats ? with_float_result(processor, formula) : std::nullopt;
  const Epilogue summary = summarising(*processor);
  const auto [cells, bytes, ms] =
      calc::measure(*processor, summarised.value_or(formula), summarised ? &summary : nullptr);
  return {{"timed_cells", cells}, {"median_ms", ms}, {"gb_per_second", static_cast<double>(bytes) / ms / 1e6}};
}

Json report_of(const Statistics& stats, bool is_whole) {
  const auto number = [&](long double value) { return exact_number(value, is_whole); };
  return {{"count", stats.count},     {"min", number(stats.min)}, {"max", number(stats.max)},
          {"sum", number(stats.sum)}, {"mean", stats.mean},       {"std", stats.deviation}};
}

Json report_of_zones(const Problem& problem, const Processor& processor, const Watcher& watcher) {
  Json zones = Json::array();
  for (const auto& [zone, stats] : summarise_zones(processor, problem.formula, *problem.zones, watcher)) {
    zones.push_back(
        {{"zone", zone < 0 ? Json(static_cast<std::int64_t>(zone)) : Json(static_cast<std::uint64_t>(zone))}});
    zones.back().update(report_of(stats, is_whole(problem.formula.result().type)));
  }
  return zones;
}

// NaN if no cell has data.
std::vector<double> find_percentiles(const Problem& problem, const std::vector<double>& percents, Processor processor,
                                     const Watcher& watcher) {
  if (percents.empty()) return {};
  const Formula formula = problem.formula_of_percentiles(percents);
  if (processor && formula.needs_f64() && !processor->info().fp64) processor.reset();
  std::vector<double> values;
  for_each_chunk(processor, formula, {watcher.stop, {}, watcher.profiler}, [&](const Cells& cells) {
    return [&values, found = cells.numbers()] { values.insert(values.end(), found.begin(), found.end()); };
  });
  return values;
}

// Adds the statistics, percentiles and histogram to the report, and gives the range of the bins and the colours.
std::array<double, 2> add_figures(Json& report, const Request& request, const Problem& problem,
                                  const Processor& processor, const Watcher& watcher) {
  const Formula& formula = problem.formula;
  const Statistics stats = needs_statistics(request) ? summarise(processor, formula, watcher) : Statistics();
  if (request.stats) report.update(report_of(stats, is_whole(formula.result().type)));
  if (problem.zones) report["zones"] = report_of_zones(problem, processor, watcher);

  std::vector<double> percents = request.percentiles;
  for (const RangeEnd& end : request.range.value_or(std::array<RangeEnd, 2>())) {
    if (end.is_percent) percents.push_back(end.number);
  }
  const std::vector<double> values = find_percentiles(problem, percents, processor, watcher);
  for (std::size_t i = 0; i < request.percentiles.size(); ++i)
    report["percentiles"][fmt::format("{}", percents[i])] = values[i];

  std::array range = stats.count == 0 ? std::array{0.0, 1.0}
                                      : std::array{static_cast<double>(stats.min), static_cast<double>(stats.max)};
  for (std::size_t i = 0, next = request.percentiles.size(); request.range && i < 2; ++i) {
    const RangeEnd& end = request.range->at(i);
    const double value = end.is_percent ? values[next++] : end.number;
    if (!std::isnan(value)) range.at(i) = value;
  }
  if (!request.bins) return range;
  if (range[0] > range[1]) fail_usage("a histogram's range must rise");
  const auto [edges, counts] = histogram(processor, formula, *request.bins, range, watcher);
  report["histogram"] = {{"edges", edges}, {"counts", counts}};
  return range;
}

// A picture, a TIFF and a buffer's georeferencing all have the rows and columns first.
void fit_to_output(Problem& problem, const ArrayOutput& output, Job& job) {
  Shape& shape = problem.result.shape;
  const auto rows = shape.begin() + narrow<std::ptrdiff_t>(problem.leading_axes);
  if (!std::holds_alternative<ImageFormat>(output.format())) {
    if (problem.leading_axes > 0) problem.result.geo = {};
    return;
  }
  if (element_count({shape.begin(), rows}) != 1) {
    fail(
        "the result is {}, a stack, and a picture or TIFF has its bands last; reduce it along axis 0, or write "
        "transpose(x, (1, 2, 0))",
        format_shape(shape));
  }
  shape.erase(shape.begin(), rows);
  const bool was_placed = problem.expression.nodes[problem.expression.result].is_from_map;
  if (was_placed && !problem.result.geo.is_placed() && output.format() == DataFormat(ImageFormat::Tiff))
    job.log.notice("the result has no georeferencing, since its rows and columns are no longer those of an input");
}

// Null for no data.
Json scalar_result(const Formula& formula, const Processor& processor, const Watcher& watcher) {
  Json value;
  for_each_chunk(processor, formula, watcher, [&](const Cells& cells) {
    return [&, number = cells.numbers().at(0)] { value = exact_number(number, is_whole(formula.result().type)); };
  });
  return value;
}

void open_output(std::optional<ArrayOutput>& output, const Request& request, Job& job) {
  if (!request.output) return;
  const bool is_bare = request.colour_map && !request.format && extension_of(*request.output).empty();
  output.emplace(*request.output, is_bare ? ImageFormat::Png : request.format, job);
  if (request.packing.compression && output->format() != DataFormat(ImageFormat::Tiff))
    fail_usage("--compress needs an output that is a TIFF");
  if (request.top && std::holds_alternative<ImageFormat>(output->format()))
    fail_usage("--top gives a table, not a picture");
  output->pack(request.packing);
}

}  // namespace

Json answer(const Request& request, OpenFiles& files, Job& job) {
  check_usage(request, job);
  std::optional<ArrayOutput> output;
  open_output(output, request, job);
  Problem problem = open_problem(request, files, job);
  const Formula& formula = problem.formula;
  if (output) fit_to_output(problem, *output, job);
  const Processor processor = choose_processor(formula, job);
  Json report{{"device", processor ? processor->info().name : "cpu"},
              {"shape", formula.shape()},
              {"dtype", name_of(problem.result.dtype)}};
  if (job.options.verify && processor) report["verify"] = check(formula, *processor, job);
  if (job.options.verify && !processor) job.log.notice("not verified, since the CPU path is itself the reference");

  const std::array passes{needs_statistics(request), request.bins.has_value(), problem.zones.has_value(),
                          output || request.top};
  Progress progress(
      job.log, "thousand cells",
      narrow<std::size_t>(std::ranges::count(passes, true)) * ceil_div(element_count(formula.shape()), 1024));
  const bool prints = request.output && job.call.is_stdout(*request.output);
  const Watcher watcher{job.call.stop,
                        [&](std::size_t cells) {
                          if (!prints) progress.advance(ceil_div(cells, 1024));
                        },
                        job.profiler()};

  const std::array range = add_figures(report, request, problem, processor, watcher);
  if (request.bench) report.update(bench_report(formula, request, processor));
  if (request.top && !output) report["top"] = top_as_json(request, problem, processor, watcher);
  if (!output && formula.shape().empty() && !request.has_report())
    report["value"] = scalar_result(formula, processor, watcher);
  if (!output) return report;

  output->protect(problem.inputs, request.force);
  if (request.top) {
    write_top(request, problem, processor, watcher, *output);
  } else if (request.colour_map) {
    begin_colours(problem, *output);
    paint(processor, formula, *request.colour_map, range, watcher, [&](ByteView rgba) { output->append(rgba); });
    report["range"] = range;
  } else {
    const auto is_deep = [](const ArrayInput& input) { return input.array.info().dtype == DType::U16; };
    if (!request.dtype && std::ranges::any_of(problem.inputs, is_deep)) output->make_deep();
    write_values(problem, processor, *output, watcher);
  }
  output->commit();
  report["output"] = *request.output;
  return report;
}

}  // namespace gpuc::calc
