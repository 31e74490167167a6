#include "commands/imgproc/work.hpp"

#include <algorithm>
#include <set>

#include "commands/imgproc/collisions.hpp"
#include "commands/imgproc/glob_guard.hpp"
#include "commands/imgproc/name_template.hpp"

namespace gpuc::imgproc {
namespace {

namespace fs = std::filesystem;

std::optional<ImageFormat> format_for(const std::string& output, const ImgprocOptions& options, const Job& job) {
  const image::OutputSettings& settings = options.recipe.output;
  const std::string extension = extension_of(output);
  std::optional<ImageFormat> format =
      settings.format.given() ? *settings.format : value_named(image_formats, extension);
  if (!format && options.raw) format = ImageFormat::Raw;
  std::error_code ignored;
  if (!format && !extension.empty() && !fs::is_other(job.call.resolve(output), ignored)) {
    fail_usage(
        "{}: unknown picture format '{}'; use png, jpg, tif, webp, pnm, pam, pfm, bmp, tga, hdr or npy, or --format",
        output, extension);
  }
  try {
    if (format) settings.require_held_by(*format, ErrorKind::Usage);
  } catch (const Error& error) {
    fail_usage("{}: {}", output, error.what());
  }
  return format;
}

// The input's own extension, unless the format is to change.
std::string extension_for(const fs::path& input, const ImgprocOptions& options) {
  const std::optional<ImageFormat> own = value_named(image_formats, extension_of(input.native()));
  const std::optional<ImageFormat> wanted = options.recipe.output.format.chosen();
  if (wanted && wanted != own) return std::string(name_in(image_formats, *wanted));
  if (own == ImageFormat::Gif) return "png";
  return input.has_extension() ? input.extension().string().substr(1) : "";
}

std::string output_name(const Source& source, const std::string& index, const NameTemplate& pattern,
                        const ImgprocOptions& options) {
  const fs::path input = source.path;
  const std::string extension = extension_for(input, options);
  std::string name = pattern.expand({input.stem(), extension, source.folder, index});
  if (!pattern.has_fields()) {
    name = fs::path(name) / (source.from_folder ? source.folder : "") / input.stem();
  } else if (name.ends_with('/')) {
    name += input.stem();
  }
  const bool names_itself = pattern.has_fields() && !pattern.expand({"x", "x", "x", "1"}).ends_with('/');
  return names_itself || extension.empty() ? name : name + "." + extension;
}

void list_batch(Work& work, const std::vector<std::string>& inputs, const NameTemplate& pattern,
                const ImgprocOptions& options, const Job& job) {
  const std::string fixed = pattern.has_fields() ? pattern.fixed_folder() : pattern.expand({});
  SourceList list(job.call, options.recursive, fixed.empty() ? fs::path() : job.call.resolve(fixed));
  for (const std::string& input : inputs) list.add(input);
  if (options.files_from) list.add_listed(*options.files_from, options.null_separated);
  if (list.sources.empty() && list.unreadable.empty() && !options.files_from) {
    fail("{}: no pictures there{}", join(inputs, ", "), options.recursive ? "" : "; -r also looks in its folders");
  }
  const OutputNamer output_of = [&](const Source& source, const std::string& index) {
    return output_name(source, index, pattern, options);
  };
  if (options.skip_existing) drop_earlier_outputs(list.sources, output_of, job.call);
  for (const Source& source : list.sources) {
    Task task{source.path, output_of(source, std::to_string(work.tasks.size() + 1))};
    const std::string extension = extension_for(source.path, options);
    // What looks like an extension but came from the input's name, and means nothing to us, leaves the format to the
    // content.
    const std::string ending = extension_of(task.output);
    const bool inherited =
        !value_named(image_formats, ending) &&
        (ending == lower_case(extension) || extension_of(pattern.expand({"x", "x", "x", "1"})).empty());
    task.format = format_for(inherited ? "-" : task.output, options, job);
    work.tasks.push_back(std::move(task));
  }
  work.unreadable = std::move(list.unreadable);
  refuse_collisions(work.tasks, job.call);
}

// It can tell only if every output's format is known by now.
void check_options_against_formats(const Work& work, const ImgprocOptions& options) {
  std::set<ImageFormat> formats;
  for (const Task& task : work.tasks) {
    if (!task.format) return;
    formats.insert(*task.format);
  }
  options.recipe.output.require_honoured_by(formats);
}

[[noreturn]] void refuse_one_output(const std::string& output, const Invocation& call) {
  std::error_code ignored;
  const bool could_be_a_folder = output != "-" && extension_of(output).empty() &&
                                 !fs::exists(call.resolve(output), ignored) && !output.starts_with("/dev/") &&
                                 !buffer_name(output);
  fail_usage("several inputs need -o with a folder or a template, such as -o '{}/'",
             could_be_a_folder ? output : "out");
}

void keep_own_share(Work& work, const ImgprocOptions& options, const Invocation& call) {
  std::vector<Unreadable> unreadable = std::exchange(work.unreadable, {});
  for (std::size_t i = options.shard.index - 1; i < unreadable.size(); i += options.shard.count)
    work.unreadable.push_back(std::move(unreadable[i]));
  std::vector<Task> all = std::exchange(work.tasks, {});
  for (std::size_t i = options.shard.index - 1; i < all.size(); i += options.shard.count) {
    std::error_code ignored;
    const bool exists =
        options.skip_existing && all[i].output != "-" && fs::is_regular_file(call.resolve(all[i].output), ignored);
    (exists ? work.existing : work.tasks).push_back(std::move(all[i]));
  }
}

}  // namespace

Work find_work(const ImgprocOptions& options, const Job& job) {
  std::vector<std::string> inputs = options.paths;
  if (!options.output && (inputs.size() != 2 || options.files_from))
    fail_usage("imgproc needs IN and OUT, or inputs and -o; see 'gpuc imgproc --help'");
  const std::string output = options.output.value_or(inputs.empty() ? "" : inputs.back());
  if (!options.output) inputs.pop_back();
  if (inputs.empty() && !options.files_from) fail_usage("imgproc needs an input; see 'gpuc imgproc --help'");

  // Only -o takes a template, and a folder that exists is never one.
  const bool exists_as_folder = is_folder(job.call, output);
  std::string escaped;
  for (const char c : output)
    escaped.append((c == '{' || c == '}') && (exists_as_folder || !options.output) ? 2 : 1, c);
  const NameTemplate pattern(escaped);

  Work work{.is_batch = pattern.has_fields() || exists_as_folder || output.ends_with('/')};
  if (work.is_batch) {
    if (std::ranges::count(inputs, "-") > 0) fail_usage("stdin has no name to give its output; name the output file");
    list_batch(work, inputs, pattern, options, job);
  } else {
    if (inputs.size() != 1 || options.files_from || is_folder(job.call, inputs[0])) refuse_one_output(output, job.call);
    const std::string name = pattern.expand({});
    refuse_buffer_as_file(name);
    work.tasks.push_back({inputs[0], name, format_for(name, options, job)});
  }
  check_options_against_formats(work, options);
  keep_own_share(work, options, job.call);
  if (!options.output && !work.is_batch && !work.tasks.empty()) refuse_globbed_output(inputs[0], output, job.call);
  return work;
}

}  // namespace gpuc::imgproc
