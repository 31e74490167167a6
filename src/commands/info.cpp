#include "commands/info.hpp"

#include "base/parallel.hpp"
#include "commands/info/inspector.hpp"
#include "image/perceptual_hash.hpp"
#include "io/input_list.hpp"
#include "pipeline/pipeline.hpp"
#include "pipeline/placement.hpp"

namespace gpuc {
namespace {

using namespace imgproc;

Look look_with(std::initializer_list<std::pair<std::string_view, std::string>> settings) {
  Look look{std::make_shared<image::Recipe>()};
  look.recipe->output.format.set("npy");
  for (const auto& [name, text] : settings) look.recipe->parameter(name).set(text);
  return look;
}

// In the order that the inspector expects.
std::vector<Look> looks_for(const InfoOptions& options) {
  std::vector<Look> looks;
  if (options.stats) looks.push_back(look_with({{"srgb", "true"}}));
  if (options.hash) {
    const std::string size = fmt::format("{0}x{0}!", image::hashed_side);
    looks.push_back(
        look_with({{"resize", size}, {"no-linear", "true"}, {"srgb", "true"}, {"channels", "3"}, {"depth", "8"}}));
  }
  // This is the cheapest result that needs every pixel.
  if (looks.empty()) looks.push_back(look_with({{"resize", "8x8!"}, {"filter", "box"}, {"no-linear", "true"}}));
  return looks;
}

void add_input(const std::string& path, InputList& list, Work& work, const Job& job) {
  if (!is_pipe(job.call, path) || archive_stem(path)) return list.add(path);
  Input input = job.call.open(path);
  if (path == "-" && looks_like_archive(input)) {
    work.piped = std::move(input);
    return list.add(path);
  }
  list.items.push_back(hold_content(std::move(input), path));
}

Work list_inputs(const InfoOptions& options, Job& job) {
  const ImgprocOptions& batch = options.batch;
  if (batch.paths.empty() && !batch.files_from) fail_usage("info needs a file or a folder; see 'gpuc info --help'");
  require_one_stdin_reader(std::ranges::count(batch.paths, "-") + (batch.files_from == "-" ? 1 : 0));
  Work work = inspection_work(batch, looks_for(options), job.call);
  InputList list(job.call, batch.recursive, {});
  for (const std::string& path : batch.paths) add_input(path, list, work, job);
  if (batch.files_from) list.add_listed(*batch.files_from, batch.null_separated);
  if (!batch.files_from) list.require_some(batch.paths);
  for (std::vector<Item>* items : {&list.items, &list.unreadable}) {
    for (Item& item : *items) work.tasks.push_back({std::move(item)});
  }
  work.has_archives =
      std::ranges::any_of(work.tasks, [](const Task& task) { return task.item.kind == Item::Kind::Archive; });
  return work;
}

// The pipeline passes over an input whose targets are skipped, and leaves it to the inspector.
void choose_what_to_decode(Work& work, const InfoOptions& options, const Job& job) {
  parallel_ranges(work.tasks.size(), 256, available_threads(), [&](std::size_t begin, std::size_t end) {
    for (Task& task : std::span(work.tasks).subspan(begin, end - begin)) {
      const bool is_decoded =
          options.reads_values() && (task.item.kind != Item::Kind::Picture || !info::holds_array(task.item, job));
      task.targets = work.destinations->targets_of(task.item, {});
      for (Target& target : task.targets) target.is_skipped = !is_decoded;
    }
  });
}

}  // namespace

void run_info(const InfoOptions& options, Job& job) {
  if (job.options.verify) fail_usage("info has nothing to --verify; --check decodes each file");
  Work work = list_inputs(options, job);
  choose_what_to_decode(work, options, job);
  if (options.reads_values()) place_early(options.batch, work, job);
  info::Inspector inspector(options, work.has_archives ? 0 : work.tasks.size(), job);
  run_inspection(options.batch, std::move(work), inspector, job);
  inspector.finish();
}

}  // namespace gpuc
