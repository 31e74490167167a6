#include "commands/imgproc.hpp"

#include <algorithm>

#include "base/parallel.hpp"
#include "commands/imgproc/looks.hpp"
#include "commands/imgproc/presets.hpp"
#include "commands/imgproc/viewing.hpp"
#include "image/cpu_renderer.hpp"
#include "image/device_renderer.hpp"
#include "image/process.hpp"
#include "pipeline/pipeline.hpp"
#include "pipeline/placement.hpp"

namespace gpuc {
namespace {

using namespace imgproc;

constexpr std::size_t default_cube_size = 33;

void check_usage(const ImgprocOptions& options, const std::vector<Look>& looks, const Job& job) {
  for (const Look& look : looks) {
    const std::optional<std::string> name = look.recipe->needs_vulkan();
    if (name && job.cpu_was_asked()) fail_usage("--{} needs Vulkan, so it cannot go with --device cpu", *name);
    if (name && job.options.verify)
      fail_usage("--{} runs only on Vulkan, so --verify has nothing to compare it with", *name);
  }
  if (options.codec == Coder::Gpu && job.cpu_was_asked()) fail_usage("--codec gpu cannot go with --device cpu");
  if (options.cube_size && (!options.export_cube || *options.cube_size > max_lattice_side))
    fail_usage("--cube-size is from 2 to {}, and goes with --export-cube", max_lattice_side);
  if ((options.save_preset || options.export_cube) && looks.size() > 1)
    fail_usage("--save-preset and --export-cube write one look, so --preset cannot be a list");
}

// Before any of them is read.
void check_stdin(const ImgprocOptions& options, const Look& look) {
  // Without -o, the second path is the output.
  std::span inputs = options.paths;
  if (options.outputs.empty() && !inputs.empty()) inputs = inputs.first(1);
  std::ptrdiff_t readers = std::ranges::count(inputs, "-") + std::ranges::count(options.presets, "-");
  if (options.files_from == "-") ++readers;
  for (const image::Parameter* parameter : look.recipe->operation_parameters()) {
    if (parameter->description().kind == image::Parameter::Kind::Path)
      readers += std::ranges::count(parameter->texts(), "-");
  }
  require_one_stdin_reader(readers);
}

void check_stdout(const ImgprocOptions& options, std::vector<std::string> outputs, const Job& job) {
  outputs.insert(outputs.end(), {options.save_preset.value_or(""), options.export_cube.value_or("")});
  std::size_t writers = 0;
  for (const std::string& path : outputs) {
    if (path.empty() || !job.call.is_stdout(path)) continue;
    job.keep_stdout_for_one(path);
    if (++writers > 1) fail_usage("only one output can go to stdout");
  }
}

void require_vulkan_if_needed(const ImgprocOptions& options, const std::vector<Look>& looks, const Paths& paths,
                              Job& job) {
  for (const Look& look : looks) {
    if (const std::optional<std::string> name = look.recipe->needs_vulkan()) job.use_vulkan("--" + *name);
  }
  if (options.codec == Coder::Gpu) job.use_vulkan("--codec gpu");
  if (paths.kind == SinkKind::Stack && buffer_name(paths.outputs[0])) job.use_vulkan("a named buffer");
}

std::unique_ptr<image::Renderer> renderer_for(Job& job) {
  if (job.on_cpu()) return std::make_unique<image::CpuRenderer>(available_threads());
  return std::make_unique<image::DeviceRenderer>(job.gpu());
}

// A mistake in the user's GLSL is one usage error, not one for each file.
void check_shaders(const std::vector<Look>& looks, Job& job) {
  try {
    for (const Look& look : looks) {
      if (look.recipe->needs_vulkan()) image::bake_lut(*look.recipe, 2, *renderer_for(job));
    }
  } catch (const Error& error) {
    throw Error(error.kind() == ErrorKind::Job ? ErrorKind::Usage : error.kind(), error.what());
  }
}

void export_cube(const ImgprocOptions& options, const image::Recipe& recipe, Job& job) {
  Output output = job.call.create(*options.export_cube);
  const std::unique_ptr<image::Renderer> renderer = renderer_for(job);
  const std::size_t size = options.cube_size.value_or(default_cube_size);
  const Cube::Table table = image::bake_lut(recipe, size, *renderer);
  if (const std::optional<std::string> name = recipe.needs_vulkan();
      name && image::bake_lut(recipe, size, *renderer, image::Y).values != table.values)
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

bool may_skip_all(const ImgprocOptions& options) { return options.skip_existing || options.update; }

// One for each output of a picture.
std::vector<Look> final_looks(std::vector<Look> looks, SinkKind kind, const Viewing& viewing, const Job& job) {
  if (kind != SinkKind::Viewing) return expand_lists(looks, kind, job);
  for (Look& look : looks) look = look_for_viewing(look, viewing);
  looks = expand_lists(looks, kind, job);
  fit_for_viewing(looks, viewing);
  return looks;
}

// Placing the job starts to open the device. That comes first unless the selection may leave nothing to do.
Work find_work(const ImgprocOptions& options, Paths paths, const std::vector<Look>& looks, Job& job) {
  Work work = list_work(options, std::move(paths), looks, job.call);
  if (!may_skip_all(options)) place_early(options, work, job);
  select_work(work, options, job.call);
  if (may_skip_all(options) && !work.tasks.empty()) place_early(options, work, job);
  return work;
}

}  // namespace

void run_imgproc(ImgprocOptions& options, Job& job) {
  if (options.list_presets) return list_presets(job);
  const std::vector<Look> presets = apply_presets(options, job);
  check_usage(options, presets, job);
  check_stdin(options, presets[0]);
  const bool only_exports = (options.save_preset || options.export_cube) && options.paths.empty() &&
                            !options.files_from && options.outputs.empty();
  Paths paths = only_exports ? Paths() : read_paths(options, job.call);
  check_stdout(options, paths.outputs, job);
  // The device opens while the inputs are listed and checked, unless there may be nothing to do.
  if (!only_exports && !may_skip_all(options)) job.warm_up();

  const Viewing viewing =
      paths.kind == SinkKind::Viewing ? viewing_for(options, paths, presets[0], job.call) : Viewing();
  const std::vector<Look> looks = final_looks(presets, paths.kind, viewing, job);
  if (!only_exports || options.export_cube) require_vulkan_if_needed(options, looks, paths, job);

  Work work = only_exports ? Work() : find_work(options, std::move(paths), looks, job);
  work.viewing = viewing;
  if (options.export_cube) place_early(options, work, job);
  check_shaders(looks, job);

  if (options.save_preset) save_preset(*options.save_preset, *presets[0].recipe, job);
  if (options.export_cube) export_cube(options, *looks[0].recipe, job);
  if (!only_exports) run_pipeline(options, std::move(work), job);
}

}  // namespace gpuc
