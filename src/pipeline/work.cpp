#include "pipeline/work.hpp"

#include <algorithm>
#include <set>

#include <unistd.h>

#include "base/parallel.hpp"
#include "io/buffer_name.hpp"
#include "io/input_list.hpp"
#include "pipeline/collisions.hpp"
#include "pipeline/glob_guard.hpp"

namespace gpuc::imgproc {
namespace {

using Field = NameTemplate::Field;

// Only -o takes a template, and a folder that exists is never one.
Pattern pattern_for(const std::string& output, const ImgprocOptions& options, const Invocation& call) {
  const bool exists_as_folder = is_folder(call, output);
  const bool is_literal = exists_as_folder || options.outputs.empty();
  std::string escaped;
  for (const char c : output) escaped.append((c == '{' || c == '}') && is_literal ? 2 : 1, c);
  const NameTemplate names(escaped);
  return {names, !names.has_fields() && !exists_as_folder && !output.ends_with('/')};
}

bool has_several_pictures(const Paths& paths, const ImgprocOptions& options, const Invocation& call) {
  return paths.inputs.size() != 1 || options.files_from || paths.has_piped_archive ||
         is_folder(call, paths.inputs[0]) || is_archive(call, paths.inputs[0]);
}

bool could_be_stack(const std::string& output) { return extension_of(output) == "npy" || buffer_name(output); }

SinkKind kind_of_sink(const Paths& paths, const ImgprocOptions& options, const Invocation& call) {
  const bool to_archive = options.archive || std::ranges::any_of(paths.outputs, [&](const std::string& output) {
                            return is_archive(call, output);
                          });
  if (to_archive && options.stack) fail_usage("--stack writes one array, so it cannot go to an archive");
  if ((to_archive || options.stack) && paths.outputs.size() > 1)
    fail_usage("an archive or a stack must be the only -o");
  const std::string& output = paths.outputs[0];
  if (options.sheet &&
      (to_archive || options.stack || paths.outputs.size() > 1 || !pattern_for(output, options, call).is_one_file))
    fail_usage("--sheet writes one picture, so it needs one output that is a file, such as -o sheet.jpg");
  if (to_archive) return SinkKind::Archives;
  if (options.sheet || (!options.stack && goes_to_terminal(options, call))) return SinkKind::Viewing;
  const bool implies_stack = paths.outputs.size() == 1 && could_be_stack(output) &&
                             pattern_for(output, options, call).is_one_file &&
                             has_several_pictures(paths, options, call);
  return options.stack || implies_stack ? SinkKind::Stack : SinkKind::Files;
}

[[noreturn]] void refuse_one_output(const std::string& output, const Invocation& call) {
  std::error_code ignored;
  const bool could_be_a_folder = output != "-" && extension_of(output).empty() &&
                                 !std::filesystem::exists(call.resolve(output), ignored) &&
                                 !output.starts_with("/dev/") && !buffer_name(output);
  fail_usage("several inputs need -o with a folder or a template, such as -o '{}/'; or --stack, or --archive",
             could_be_a_folder ? output : "out");
}

void check_pattern(const std::string& output, const Pattern& pattern, SinkKind kind) {
  const NameTemplate& names = pattern.names;
  if (kind != SinkKind::Stack && pattern.is_one_file) refuse_buffer_as_file(names.expand({}));
  if (kind == SinkKind::Stack && (!pattern.is_one_file || !(could_be_stack(output) || extension_of(output).empty())))
    fail_usage("--stack writes one .npy file or @name, not {}", output);
  if (kind != SinkKind::Archives) return;
  if (archive_stem(output) && extension_of(output) != "tar")
    fail_usage("{}: only plain .tar is written; to compress it, pipe --archive -o - through gzip or zstd", output);
  const auto is_used = [&](Field field) { return names.has(field); };
  if (output.ends_with('/') || (!names.has_fields() && !pattern.is_one_file) ||
      std::ranges::any_of(
          std::array{Field::Stem, Field::Extension, Field::Folder, Field::Index, Field::Width, Field::Height}, is_used))
    fail_usage("{}: an archive's name is a file's, and its only fields are {{archive}} and {{preset}}", output);
}

void list_batch(Work& work, const Paths& paths, const ImgprocOptions& options, const Invocation& call) {
  std::vector<std::filesystem::path> output_folders;
  for (const Pattern& pattern : work.destinations->patterns()) {
    const std::string fixed = pattern.names.has_fields() ? pattern.names.fixed_folder() : pattern.names.expand({});
    if (!fixed.empty() && paths.kind == SinkKind::Files) output_folders.push_back(call.resolve(fixed));
  }
  InputList list(call, options.recursive, std::move(output_folders));
  for (const std::string& input : paths.inputs) list.add(input);
  if (options.files_from) list.add_listed(*options.files_from, options.null_separated);
  if (!options.files_from) list.require_some(paths.inputs);
  work.has_archives = std::ranges::count(list.items, Item::Kind::Archive, &Item::kind) > 0;
  if (paths.kind == SinkKind::Files)
    work.inputs_at_risk = deal_with_earlier_outputs(list.items, *work.destinations, options, call);
  work.tasks.reserve(list.items.size());
  for (Item& item : list.items) work.tasks.push_back({std::move(item)});
  work.unreadable = std::move(list.unreadable);
}

void check_fields(const Work& work, const ImgprocOptions& options) {
  for (const Pattern& pattern : work.destinations->patterns()) {
    const auto is_file = [](const Task& task) { return task.item.kind == Item::Kind::Picture; };
    if (const auto file = std::ranges::find_if(work.tasks, is_file);
        pattern.names.has(Field::Archive) && file != work.tasks.end())
      fail_usage("-o has {{archive}}, and {} is not in one", file->item.name);
    if (pattern.names.has(Field::Index) && work.has_archives && options.shard.count > 1)
      fail_usage(
          "with --shard, {{index}} cannot count the members of other shards' archives; use {{archive}} and {{stem}}");
    if (pattern.names.has(Field::Preset) && options.presets.empty())
      fail_usage("-o has {{preset}}, and there is no --preset");
  }
}

// It can tell only if every output's format is known by now.
void check_options_against_formats(const Work& work) {
  std::set<ImageFormat> formats;
  for (const Task& task : work.tasks) {
    for (const Target& target : task.targets) {
      const std::optional<ImageFormat> format = target.format ? target.format : target.recipe().output.format.chosen();
      if (!format) return;
      formats.insert(*format);
    }
  }
  for (const Look& look : work.destinations->looks()) look.recipe->output.require_honoured_by(formats);
}

template <class Value>
void keep_own_share(std::vector<Value>& values, const Shard& shard) {
  if (shard.count == 1) return;
  std::vector<Value> all = std::exchange(values, {});
  for (std::size_t i = shard.index - 1; i < all.size(); i += shard.count) values.push_back(std::move(all[i]));
}

// An archive or a stack is made again whole if any of its inputs is newer.
void leave_out_what_is_up_to_date(Work& work) {
  const Destinations& destinations = *work.destinations;
  const bool has_containers = destinations.kind() != SinkKind::Files;
  std::set<std::string> stale;
  for (const Task& task : work.tasks) {
    for (const Target& target : task.targets) {
      if (has_containers && !destinations.is_up_to_date(target.name.container, task.item))
        stale.insert(target.name.container);
    }
  }
  std::erase_if(work.tasks, [&](Task& task) {
    for (Target& target : task.targets) {
      const bool is_named = task.item.kind == Item::Kind::Picture && !target.depends_on_size();
      target.is_skipped = has_containers ? !stale.contains(target.name.container)
                                         : is_named && destinations.is_up_to_date(target.name.name, task.item);
      if (target.is_skipped) work.skipped.emplace_back(task.item.name, target.name.title());
    }
    return std::ranges::all_of(task.targets, &Target::is_skipped);
  });
}

}  // namespace

bool goes_to_terminal(const ImgprocOptions& options, const Invocation& call) {
  const bool has_out = options.outputs.empty() && !options.paths.empty();
  const std::vector<std::string> outputs = has_out ? std::vector{options.paths.back()} : options.outputs;
  return outputs.size() == 1 && outputs[0] == "-" && (options.graphics || isatty(call.out) == 1);
}

Paths read_paths(const ImgprocOptions& options, const Invocation& call) {
  Paths paths{options.paths, options.outputs};
  if (paths.outputs.empty()) {
    if (paths.inputs.size() != 2 || options.files_from)
      fail_usage("imgproc needs IN and OUT, or inputs and -o; see 'gpuc imgproc --help'");
    paths.outputs.push_back(paths.inputs.back());
    paths.inputs.pop_back();
  }
  if (paths.inputs.empty() && !options.files_from) fail_usage("imgproc needs an input; see 'gpuc imgproc --help'");

  const auto takes_many = [&](const std::string& output) {
    return could_be_stack(output) || archive_stem(output) || !pattern_for(output, options, call).is_one_file;
  };
  const bool may_pipe_archive = options.stack || options.archive || std::ranges::any_of(paths.outputs, takes_many);
  if (std::ranges::count(paths.inputs, "-") > 0 && may_pipe_archive && !options.raw)
    paths.has_piped_archive = looks_like_archive(paths.piped.emplace(call.open("-")));
  paths.kind = kind_of_sink(paths, options, call);
  return paths;
}

Work list_work(const ImgprocOptions& options, Paths paths, std::vector<Look> looks, const Invocation& call) {
  std::vector<Pattern> patterns;
  for (const std::string& output : paths.outputs) {
    check_pattern(output, patterns.emplace_back(pattern_for(output, options, call)), paths.kind);
    if (paths.kind == SinkKind::Files && patterns.back().is_one_file && has_several_pictures(paths, options, call))
      refuse_one_output(output, call);
  }
  const bool is_batch = paths.kind != SinkKind::Files || !std::ranges::all_of(patterns, &Pattern::is_one_file);
  Work work{.destinations =
                std::make_unique<const Destinations>(options, call, paths.kind, std::move(looks), std::move(patterns),
                                                     !has_several_pictures(paths, options, call)),
            .is_batch = is_batch};
  const bool is_listed = is_batch && (paths.kind != SinkKind::Viewing ||
                                      paths.inputs != std::vector<std::string>{"-"} || paths.has_piped_archive);
  if (is_listed && std::ranges::count(paths.inputs, "-") > 0 && !paths.has_piped_archive)
    fail_usage("stdin has no name to give its output, and is not an archive; name the output file");
  if (is_listed) list_batch(work, paths, options, call);
  if (!is_listed) work.tasks.push_back({{paths.inputs[0]}});
  work.piped = std::move(paths.piped);

  check_fields(work, options);
  parallel_ranges(work.tasks.size(), 1024, available_threads(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      Task& task = work.tasks[i];
      if (!work.has_archives) task.index = std::to_string(i + 1);
      task.targets = work.destinations->targets_of(task.item, std::to_string(i + 1));
    }
  });
  check_options_against_formats(work);
  return work;
}

Work inspection_work(const ImgprocOptions& options, std::vector<Look> looks, const Invocation& call) {
  const std::vector<Pattern> unused_output{{NameTemplate("-"), true}};
  // Nothing is written, so there is no georeferencing to keep or to warn of.
  for (const Look& look : looks) look.recipe->output.metadata.set("no-gps");
  return {.destinations =
              std::make_unique<const Destinations>(options, call, SinkKind::Files, std::move(looks), unused_output),
          .is_batch = true};
}

void select_work(Work& work, const ImgprocOptions& options, const Invocation& call) {
  refuse_collisions(work, options, call);
  keep_own_share(work.unreadable, options.shard);
  keep_own_share(work.tasks, options.shard);
  if (options.skip_existing || options.update) leave_out_what_is_up_to_date(work);
  if (options.outputs.empty() && work.destinations->patterns()[0].is_one_file && !work.tasks.empty())
    refuse_globbed_output(options.paths[0], options.paths[1], call);
}

}  // namespace gpuc::imgproc
