#include "commands/imgproc.hpp"

#include <algorithm>
#include <atomic>

#include "base/cancellation.hpp"
#include "base/parallel.hpp"
#include "commands/imgproc/converter.hpp"
#include "commands/imgproc/placement.hpp"
#include "commands/imgproc/presets.hpp"
#include "commands/json.hpp"
#include "image/process.hpp"
#include "term/progress.hpp"

namespace gpuc {
namespace {

using namespace imgproc;

constexpr std::size_t default_cube_size = 33;

void check_usage(const ImgprocOptions& options, const Job& job) {
  if (const std::optional<std::string> name = options.recipe.needs_vulkan()) {
    if (job.cpu_was_asked()) fail_usage("--{} needs Vulkan, so it cannot go with --device cpu", *name);
    if (job.options.verify) fail_usage("--{} runs only on Vulkan, so --verify has nothing to compare it with", *name);
  }
  if (options.codec == Codec::Gpu && job.cpu_was_asked()) fail_usage("--codec gpu cannot go with --device cpu");
  if (options.cube_size && (!options.export_cube || *options.cube_size > max_lattice_side))
    fail_usage("--cube-size is from 2 to {}, and goes with --export-cube", max_lattice_side);
}

void check_streams(ImgprocOptions& options, const Work& work, const Job& job) {
  const Task single = work.is_batch || work.tasks.empty() ? Task() : work.tasks[0];
  std::size_t writers = 0;
  for (const std::string& path : {options.save_preset.value_or(""), options.export_cube.value_or(""), single.output}) {
    if (path.empty() || !job.call.is_stdout(path)) continue;
    job.keep_stdout_for_one(path);
    if (++writers > 1) fail_usage("only one output can go to stdout");
  }
  auto readers =
      std::ranges::count(options.presets, "-") + (options.files_from == "-" ? 1 : 0) + (single.input == "-" ? 1 : 0);
  for (const image::Parameter* parameter : options.recipe.operation_parameters()) {
    if (parameter->description().kind == image::Parameter::Kind::Path)
      readers += std::ranges::count(parameter->texts(), "-");
  }
  if (readers > 1) fail_usage("only one input can come from stdin");
}

// A mistake in the user's GLSL is one usage error, not one for each file.
void check_shaders(const ImgprocOptions& options, Converter& converter) {
  try {
    if (options.recipe.needs_vulkan()) image::bake_lut(options.recipe, 2, converter.renderer());
  } catch (const Error& error) {
    throw Error(error.kind() == ErrorKind::Job ? ErrorKind::Usage : error.kind(), error.what());
  }
}

void export_cube(const ImgprocOptions& options, Converter& converter, const Job& job) {
  Output output = job.call.create(*options.export_cube);
  const image::Recipe& recipe = options.recipe;
  const std::size_t size = options.cube_size.value_or(default_cube_size);
  const Cube::Table table = image::bake_lut(recipe, size, converter.renderer());
  if (const std::optional<std::string> name = recipe.needs_vulkan();
      name && image::bake_lut(recipe, size, converter.renderer(), image::Y).values != table.values)
    fail_usage("--{} depends on where a pixel is, which a LUT cannot hold", *name);
  std::vector<std::string> left_out;
  if (recipe.range.given()) left_out.emplace_back("--range");
  for (const auto& operation : recipe.operations) {
    for (const image::Parameter* parameter : operation->parameters()) {
      if (parameter->given() && !operation->traits().colour_only)
        left_out.push_back("--" + parameter->description().name);
    }
  }
  if (!left_out.empty())
    job.log.notice(
        fmt::format("{}: a LUT holds only colour, so it leaves out {}", output.name(), join(left_out, ", ")));
  output.write(format_cube(table));
  output.commit();
}

void report(const Task& task, const Outcome& outcome, Job& job) {
  if (const auto& check = outcome.verification) {
    job.log.notice(fmt::format("{}: verified {} pixels against float64: largest error {:.2g}, tolerance {}", task.input,
                               check->pixels, check->max_error, check->tolerance));
  }
  if (!job.options.json) return;
  Json json{{"input", task.input},
            {"output", task.output},
            {"status", "ok"},
            {"format", name_in(image_formats, outcome.format)},
            {"width", outcome.layout.width},
            {"height", outcome.layout.height},
            {"channels", outcome.layout.channels},
            {"depth", static_cast<int>(outcome.layout.depth)},
            {"frames", outcome.frames},
            {"device", job.device_name()}};
  if (const auto& check = outcome.verification) {
    json["verify"] = {{"checked", check->pixels}, {"max_error", check->max_error}, {"tolerance", check->tolerance}};
  }
  job.print(json_line(json));
}

// Each thread takes a file through every stage, so the stages of different files overlap, and memory is bounded by the
// number of threads.
void run_batch(const Work& work, Converter& converter, Job& job) {
  std::atomic<std::size_t> failures = 0;
  const auto report_failure = [&](const Task& task, const std::string& message) {
    ++failures;
    job.log.error(message);
    if (job.options.json)
      job.print(json_line({{"input", task.input}, {"output", task.output}, {"status", "error"}, {"error", message}}));
  };
  for (const auto& [path, message] : work.unreadable) report_failure({path}, message);

  Progress progress(job.log, "files", work.tasks.size());
  parallel_for(work.tasks.size(), converter.files_at_once(), [&](std::size_t i) {
    const Task& task = work.tasks[i];
    throw_if_cancelled(job.call.stop);
    std::optional<Outcome> outcome;
    try {
      outcome = converter.convert(task);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::Job) throw;
      report_failure(task, error.what());
    } catch (const std::bad_alloc&) {
      report_failure(task, task.input + ": out of memory");
    }
    if (outcome) report(task, *outcome, job);
    progress.advance();
  });
  if (failures == 0) return;
  if (work.tasks.size() + work.unreadable.size() > 1)
    job.log.notice(fmt::format("{} of {} failed", failures.load(), work.tasks.size() + work.unreadable.size()));
  throw AlreadyReported();
}

}  // namespace

void run_imgproc(ImgprocOptions& options, Job& job) {
  if (options.list_presets) return list_presets(job);
  // A preset sets only what is still unset, so the last goes first.
  for (auto name = options.presets.rbegin(); name != options.presets.rend(); ++name)
    load_preset(*name, options.recipe, job);
  check_usage(options, job);
  const bool only_exports =
      (options.save_preset || options.export_cube) && options.paths.empty() && !options.files_from && !options.output;
  const Work work = only_exports ? Work() : find_work(options, job);
  check_streams(options, work, job);
  if (!work.tasks.empty()) job.warm_up();

  for (const auto& operation : options.recipe.operations) {
    operation->prepare([&](const std::string& path) { return std::string(text_of(job.call.open(path).read_rest())); });
  }
  if (!work.tasks.empty() || options.export_cube) place_early(options, work, job);
  Converter converter(options, job, work);
  check_shaders(options, converter);
  if (options.save_preset) save_preset(*options.save_preset, options.recipe, job);
  if (options.export_cube) export_cube(options, converter, job);

  for (const Task& task : work.existing) {
    if (job.options.json) job.print(json_line({{"input", task.input}, {"output", task.output}, {"status", "skipped"}}));
  }
  if (!work.existing.empty()) job.log.detail(fmt::format("skipping {} whose output exists", work.existing.size()));
  if (work.is_batch) return run_batch(work, converter, job);
  for (const Task& task : work.tasks) report(task, converter.convert(task), job);
}

}  // namespace gpuc
