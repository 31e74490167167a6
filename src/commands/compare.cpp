#include "commands/compare.hpp"

#include "base/parallel.hpp"
#include "commands/compare/comparer.hpp"
#include "pipeline/pipeline.hpp"

namespace gpuc {
namespace {

using comparison::CommonForm;
using comparison::Pair;

void check_compare_usage(const CompareOptions& options, const Job& job) {
  const std::vector<std::string>& paths = options.batch.paths;
  if (paths.size() != 2) fail_usage("compare needs two files or two folders; see 'gpuc compare --help'");
  require_one_stdin_reader(std::ranges::count(paths, "-"));
  if (job.options.verify) fail_usage("compare has nothing to --verify; --device cpu gives a second opinion");
  if (options.format && !options.output) fail_usage("--format is that of the picture that -o writes");
  if (!options.output) return;
  const bool is_one_file = !options.writes_to_folder(job.call);
  if (is_one_file) job.keep_stdout_for_one(*options.output);
  const Codec& codec = codec_of(options.format_for(is_one_file ? *options.output : ""));
  if (!codec.encode) fail_usage("{} is read but not written; use png", codec.title);
}

imgproc::Look look_for(const CommonForm& form) {
  imgproc::Look look{std::make_shared<image::Recipe>()};
  image::OutputSettings& settings = look.recipe->output;
  // It is never encoded. This format holds every layout, and any profile, so it causes no conversion.
  settings.format.set("jxl");
  settings.channels.set(std::to_string(form.channels));
  settings.depth.set(std::to_string(static_cast<int>(form.depth)));
  if (form.needs_srgb) settings.srgb.set("true");
  return look;
}

imgproc::Work work_for(const std::vector<Pair>& pairs, const ImgprocOptions& options, const Job& job) {
  using namespace imgproc;
  std::map<CommonForm, std::size_t> look_numbers;
  std::vector<Look> looks;
  for (const Pair& pair : pairs) {
    if (pair.problem.empty() && look_numbers.try_emplace(pair.form, looks.size()).second)
      looks.push_back(look_for(pair.form));
  }
  Work work = inspection_work(options, std::move(looks), job.call);
  for (const Pair& pair : pairs) {
    if (!pair.problem.empty()) continue;
    for (const Item& item : pair.items)
      work.tasks.push_back({item, "1", {work.destinations->targets_of(item, "1").at(look_numbers.at(pair.form))}});
  }
  return work;
}

Estimate estimate_for(const std::vector<Pair>& pairs, const CompareOptions& options) {
  // On one core, for a million pixels.
  constexpr double decoding_ms = 9;
  constexpr double comparing_ms = 15;
  constexpr double device_ms = 0.5;
  const std::size_t threads = options.batch.threads.value_or(available_threads());
  const double decoders = speed_up(std::min(threads, 2 * pairs.size()));
  Estimate estimate;
  for (const Pair& pair : pairs) {
    const double megapixels = static_cast<double>(pair.pixels) / 1e6;
    const double on_host_ms = comparing_ms / speed_up(threads);
    estimate.cpu_ms += megapixels * (2 * decoding_ms / decoders + on_host_ms);
    estimate.device_ms += megapixels * (static_cast<double>(2 - pair.jpegs) * decoding_ms / decoders +
                                        (options.output ? on_host_ms : device_ms)) +
                          0.1;
  }
  return estimate;
}

}  // namespace

void run_compare(const CompareOptions& options, Job& job) {
  check_compare_usage(options, job);
  job.warm_up();
  const std::vector<Pair> pairs = comparison::list_pairs(options, job);
  job.place(estimate_for(pairs, options));
  comparison::Comparer comparer(options, pairs, job);
  imgproc::run_inspection(options.batch, work_for(pairs, options.batch, job), comparer, job);
  comparer.finish();
}

}  // namespace gpuc
