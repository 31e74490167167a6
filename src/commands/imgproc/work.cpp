#include "commands/imgproc/work.hpp"

#include <map>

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
    fail_usage("{}: unknown picture format '{}'; use png, jpg, tif, webp, pnm, pam, bmp, tga, hdr or npy, or --format",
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

// Says which names are the same file, through any links and dots. It remembers folders, since few serve many files.
class Identities {
 public:
  explicit Identities(const Invocation& call) : call_(call) {}

  std::string of(const std::string& name) {
    const fs::path path = fs::absolute(call_.resolve(name));
    std::error_code error;
    if (fs::is_symlink(path, error)) return real(path);
    const auto [folder, is_new] = folders_.try_emplace(path.parent_path());
    if (is_new) folder->second = real(path.parent_path());
    return folder->second / path.filename();
  }

 private:
  static fs::path real(const fs::path& path) {
    std::error_code error;
    const fs::path resolved = fs::weakly_canonical(path, error);
    return error ? path.lexically_normal() : resolved;
  }

  const Invocation& call_;
  std::map<std::string, fs::path> folders_;
};

void refuse_collisions(const std::vector<Task>& tasks, const Invocation& call) {
  Identities identities(call);
  std::map<std::string, const Task*> writers;
  for (const Task& task : tasks) {
    const auto [other, is_new] = writers.try_emplace(identities.of(task.output), &task);
    if (!is_new) {
      fail_usage(
          "{} and {} would both be written to {}; a template with {{dir}}, {{ext}} or {{index}} keeps them apart",
          other->second->input, task.input, task.output);
    }
  }
  for (const Task& task : tasks) {
    const auto writer = writers.find(identities.of(task.input));
    if (writer != writers.end() && writer->second != &task) {
      fail_usage("the result of {} would replace {}, which is also an input", writer->second->input, task.input);
    }
  }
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
  for (const Source& source : list.sources) {
    const fs::path input = source.path;
    const std::string extension = extension_for(input, options);
    Task task{source.path};
    if (pattern.has_fields()) {
      task.output = pattern.expand({input.stem(), extension, source.folder, work.tasks.size() + 1});
    } else {
      task.output = fs::path(fixed) / (source.from_folder ? source.folder : "") / input.stem();
    }
    if (pattern.has_fields() && task.output.ends_with('/')) task.output += input.stem();
    const bool names_itself = pattern.has_fields() && !pattern.expand({"x", "x", "x"}).ends_with('/');
    if (!names_itself && !extension.empty()) task.output += "." + extension;
    // What looks like an extension but came from the input's name, and means nothing to us, leaves the format to the
    // content.
    const std::string ending = extension_of(task.output);
    const bool inherited = !value_named(image_formats, ending) &&
                           (ending == lower_case(extension) || extension_of(pattern.expand({"x", "x", "x"})).empty());
    task.format = format_for(inherited ? "-" : task.output, options, job);
    work.tasks.push_back(std::move(task));
  }
  work.unreadable = std::move(list.unreadable);
  refuse_collisions(work.tasks, job.call);
}

void keep_own_share(Work& work, const ImgprocOptions& options, const Invocation& call) {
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
    if (inputs.size() != 1 || options.files_from || is_folder(job.call, inputs[0])) {
      fail_usage("several inputs need -o with a folder or a template, such as -o '{}/'", output);
    }
    const std::string name = pattern.expand({});
    work.tasks.push_back({inputs[0], name, format_for(name, options, job)});
  }
  keep_own_share(work, options, job.call);
  return work;
}

}  // namespace gpuc::imgproc
