#include "commands/imgproc/placement.hpp"

#include "base/parallel.hpp"
#include "base/text.hpp"
#include "formats/image/formats.hpp"
#include "formats/image/reader.hpp"
#include "image/process.hpp"

namespace gpuc::imgproc {
namespace {

// Milliseconds on one core, for a million pixels.
constexpr double pass_ms = 6;
constexpr double step_ms = 8;
constexpr double tap_ms = 0.6;
constexpr double jpeg_decoding_ms = 7;
constexpr double jpeg_encoding_ms = 5.5;
constexpr double transfer_ms = 0.3;
constexpr double allocation_ms = 1.5;

constexpr double cores_in_a_gpu = 500;
constexpr double round_trips_ms = 1;
constexpr double frames_in_a_pipe = 100;

bool is_automatic(const Job& job) { return job.options.device.kind == DeviceRequest::Kind::Auto; }

bool names_jpeg(const std::string& path) { return value_named(image_formats, extension_of(path)) == ImageFormat::Jpeg; }

// Nothing if it is not a regular file.
std::optional<double> size_of_file(const std::string& path, const Job& job) {
  std::error_code error;
  const std::uintmax_t size = path == "-" ? 0 : std::filesystem::file_size(job.call.resolve(path), error);
  return error || size == 0 ? std::nullopt : std::optional(static_cast<double>(size));
}

double rendering_ms(const ImgprocOptions& options, const Task& task, std::size_t width, std::size_t height) {
  try {
    DecodeOptions{.max_pixels = options.max_pixels}.check_size(width, height);
    double ms = 0;
    for (const image::Pass& pass : image::outline_passes(options.recipe, {width, height, 3},
                                                         task.format.value_or(ImageFormat::Pam), options.max_pixels)) {
      const double each = pass_ms + step_ms * static_cast<double>(pass.steps.size()) +
                          tap_ms * static_cast<double>(pass.filter ? pass.filter->most_taps() : 0);
      ms += each * static_cast<double>(pass.size[0] * pass.size[1]) / 1e6;
    }
    return ms;
  } catch (const Error&) {
    return 0;  // The real plan will say what is wrong.
  }
}

// Of so many pictures like this one, so many of them at once.
Estimate estimate(const ImgprocOptions& options, const Task& task, const image::Size& size, double count,
                  std::size_t at_once, const Job& job) {
  const double megapixels = static_cast<double>(size[0] * size[1]) / 1e6;
  const std::size_t threads = std::min(options.threads.value_or(available_threads()), available_threads());
  at_once = std::min(at_once, threads);
  double coding_ms = 0;
  if (options.codec != Codec::Cpu) {
    // A lone input is decoded while the device opens, so that much is gained too.
    if (names_jpeg(task.input) || (count == 1 && !job.runtime.is_served())) coding_ms += jpeg_decoding_ms;
    if (task.format ? task.format == ImageFormat::Jpeg : names_jpeg(task.input)) coding_ms += jpeg_encoding_ms;
  }
  const double preparing_ms =
      round_trips_ms + (job.runtime.is_served() ? 0 : allocation_ms * megapixels * static_cast<double>(at_once));
  const double filtering_ms = rendering_ms(options, task, size[0], size[1]);
  return {count * (filtering_ms / speed_up(threads) + coding_ms * megapixels / speed_up(at_once)),
          preparing_ms + count * (transfer_ms * megapixels + round_trips_ms / 10),
          count * (filtering_ms + coding_ms * megapixels) / cores_in_a_gpu};
}

std::optional<image::Size> probe(const std::string& path, std::size_t max_pixels, const Job& job) {
  std::optional<image::Size> size;
  const auto stop_at_header = [&](std::size_t width, std::size_t height) {
    size = {width, height};
    throw AlreadyReported();
  };
  try {
    if (size_of_file(path, job)) read_image(job.call.open(path), {.max_pixels = max_pixels, .on_size = stop_at_header});
  } catch (const Error&) {
    return size;
  }
  return size;
}

// The first readable file stands for all, scaled by the size in bytes of a sample of them.
Estimate estimate_batch(const ImgprocOptions& options, const std::vector<Task>& tasks, const Job& job) {
  constexpr std::size_t sample = 64;
  const auto count = static_cast<double>(tasks.size());
  double bytes = 0;
  const std::size_t stride = ceil_div(tasks.size(), sample);
  for (std::size_t i = 0; i < tasks.size(); i += stride)
    bytes += size_of_file(tasks[i].input, job).value_or(0) * static_cast<double>(std::min(stride, tasks.size() - i));
  for (const Task& task : std::span(tasks).first(std::min(tasks.size(), sample))) {
    if (const std::optional<image::Size> size = probe(task.input, options.max_pixels, job))
      return estimate(options, task, *size, bytes / size_of_file(task.input, job).value_or(bytes), tasks.size(), job);
  }
  return {count, 0};
}

}  // namespace

void place_early(const ImgprocOptions& options, const Work& work, Job& job) {
  if (const std::optional<std::string> name = options.recipe.needs_vulkan()) job.use_vulkan("--" + *name);
  if (options.codec == Codec::Gpu) job.use_vulkan("--codec gpu");
  if (!is_automatic(job) || work.tasks.empty()) return job.place({});
  if (options.raw) {
    double frames = 0;
    for (const Task& task : work.tasks)
      frames += size_of_file(task.input, job).value_or(frames_in_a_pipe * static_cast<double>(options.raw->bytes())) /
                static_cast<double>(options.raw->bytes());
    job.place(estimate(options, work.tasks[0], {options.raw->width, options.raw->height}, frames, 4, job));
  } else if (work.is_batch || options.export_cube) {
    job.place(estimate_batch(options, work.tasks, job));
  }
}

void place_single(const ImgprocOptions& options, const Task& task, std::size_t width, std::size_t height, Job& job) {
  if (job.is_placed()) return;
  // From a pipe to a format that holds frames, it is taken for a stream.
  const bool is_stream = !size_of_file(task.input, job) && task.output == "-" && task.format != ImageFormat::Jpeg &&
                         task.format != ImageFormat::Png;
  job.place(estimate(options, task, {width, height}, is_stream ? frames_in_a_pipe : 1, is_stream ? 4 : 1, job));
}

}  // namespace gpuc::imgproc
