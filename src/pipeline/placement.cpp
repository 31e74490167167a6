#include "pipeline/placement.hpp"

#include "base/parallel.hpp"
#include "base/text.hpp"
#include "image/process.hpp"
#include "io/codecs/formats.hpp"
#include "io/codecs/reader.hpp"

namespace gpuc::imgproc {
namespace {

// Milliseconds on one core, for a million pixels.
constexpr double table_ms = 2;  // For a pass that is only a look-up.
constexpr double pass_ms = 4;
constexpr double step_ms = 8;
constexpr double tap_ms = 0.5;
constexpr double decoding_ms = 7;  // Of JPEG, and a guess for the formats that are not named here.
constexpr double png_decoding_ms = 12;
constexpr double jpeg_encoding_ms = 5.5;
constexpr double png_encoding_ms = 8;
constexpr double yuv_ms = 8;  // To or from RGB.
constexpr double transfer_ms = 0.3;
constexpr double allocation_ms = 1.5;

constexpr double cores_in_a_gpu = 500;
constexpr double overlapped_opening_ms = 140;
constexpr double round_trips_ms = 1;
constexpr double grouping_ms = 0.01;  // For each picture of a batch.
constexpr double frames_in_a_pipe = 100;

// An archive is not opened for this. It is taken to hold the pictures of a typical dataset.
constexpr PictureSize member_size{500, 375};
constexpr double member_bytes = 100e3;
constexpr double members_in_a_pipe = 10'000;

bool is_automatic(const Job& job) { return job.options.device.kind == DeviceRequest::Kind::Auto; }

std::optional<ImageFormat> format_named_by(const std::string& path) {
  return value_named(image_formats, extension_of(path));
}

// Nothing if it is not a regular file.
std::optional<double> size_of_file(const std::string& path, const Job& job) {
  std::error_code error;
  const std::uintmax_t size = path == "-" ? 0 : std::filesystem::file_size(job.call.resolve(path), error);
  return error || size == 0 ? std::nullopt : std::optional(static_cast<double>(size));
}

struct Rendering {
  double ms = 0;
  double megapixels = 0;  // Of the result.
};

// The CPU path takes the first steps from a table, for as long as they treat each channel alone.
double ms_for_megapixel(const image::Pass& pass, bool is_only) {
  const auto mixes = [](const image::StepPointer& step) { return step->scope() != image::Step::Scope::Channel; };
  const auto steps =
      pass.steps.end() - (pass.reads_source() ? std::ranges::find_if(pass.steps, mixes) : pass.steps.begin());
  if (is_only && steps == 0) return table_ms;
  return pass_ms + step_ms * static_cast<double>(steps) +
         tap_ms * static_cast<double>(pass.reads_source() ? 0 : pass.taps());
}

Rendering rendering_of(const ImgprocOptions& options, const Target& target, const PictureSize& size) {
  const auto [width, height] = size;
  try {
    DecodeOptions{.max_pixels = options.max_pixels}.check_size(width, height);
    Rendering rendering;
    const std::vector<image::Pass> passes = image::outline_passes(
        target.recipe(), {width, height, 3}, target.format.value_or(ImageFormat::Pam), options.max_pixels);
    for (const image::Pass& pass : passes) {
      rendering.megapixels = static_cast<double>(pass.size[0] * pass.size[1]) / 1e6;
      rendering.ms += ms_for_megapixel(pass, passes.size() == 1) * rendering.megapixels;
    }
    return rendering;
  } catch (const Error&) {
    return {};  // The real plan will say what is wrong.
  }
}

// Of so many pictures like this one, so many of them at once.
Estimate estimate(const ImgprocOptions& options, std::optional<ImageFormat> input, std::span<const Target> targets,
                  const PictureSize& size, double count, std::size_t at_once, const Job& job) {
  const double megapixels = static_cast<double>(size[0] * size[1]) / 1e6;
  const std::size_t threads = std::min(options.threads.value_or(available_threads()), available_threads());
  at_once = std::min(at_once, threads);
  const bool is_png = input == ImageFormat::Png;
  const bool is_jpeg = input == ImageFormat::Jpeg;

  // Of one picture, on one core. Each picture's decoding and JPEG encoding have one thread.
  const bool is_video = (input && codec_of(*input).is_video) || (options.raw && options.raw->yuv);
  const double reading_ms = options.raw || is_video ? 0 : (is_png ? png_decoding_ms : decoding_ms) * megapixels;
  double filtering_ms = is_video ? yuv_ms * megapixels : 0;
  double jpeg_ms = 0;
  double png_ms = 0;
  for (const Target& target : targets) {
    const Rendering rendering = rendering_of(options, target, size);
    filtering_ms += rendering.ms;
    const std::optional<ImageFormat> output = target.format ? target.format : input;
    if (output == ImageFormat::Jpeg) jpeg_ms += jpeg_encoding_ms * rendering.megapixels;
    if (output && codec_of(*output).is_video) filtering_ms += yuv_ms * rendering.megapixels;
    if (output == ImageFormat::Png) png_ms += png_encoding_ms * rendering.megapixels;
  }
  const auto host_ms = [&](double serial_ms, double parallel_ms) {
    return count * (serial_ms / speed_up(at_once) + parallel_ms / speed_up(threads));
  };

  // The CPU path takes a lone JPEG or PNG through all its stages at once.
  double cpu_ms = host_ms(reading_ms + jpeg_ms, filtering_ms + png_ms);
  if (count == 1 && (is_jpeg || is_png))
    cpu_ms = std::max(reading_ms + jpeg_ms / 2, (reading_ms + jpeg_ms + filtering_ms + png_ms) / speed_up(threads));

  // With a device, the host decodes a lone picture while that opens.
  const bool device_codes = options.codec != Coder::Cpu;
  double left_reading_ms = device_codes && is_jpeg ? 0 : reading_ms;
  if (count == 1 && !job.runtime.is_served()) left_reading_ms = std::max(reading_ms - overlapped_opening_ms, 0.0);
  const double left_ms = device_codes ? host_ms(left_reading_ms, 0) : host_ms(left_reading_ms + jpeg_ms, png_ms);
  const double preparing_ms =
      round_trips_ms + (job.runtime.is_served() ? 0 : allocation_ms * megapixels * static_cast<double>(at_once));
  const double moved_ms = filtering_ms + (device_codes ? jpeg_ms + png_ms + (is_jpeg ? reading_ms : 0) : 0);
  return {cpu_ms, left_ms + preparing_ms + count * (transfer_ms * megapixels + grouping_ms),
          count * moved_ms / cores_in_a_gpu};
}

std::optional<Image> probe(const std::string& path, std::size_t max_pixels, const Job& job) try {
  if (!size_of_file(path, job)) return std::nullopt;
  return describe_picture(job.call.open(path), max_pixels);
} catch (const Error&) {
  return std::nullopt;
}

// The first readable file stands for all, scaled by the size in bytes of a sample of them.
Estimate estimate_batch(const ImgprocOptions& options, const std::vector<Task>& tasks, const Job& job) {
  constexpr std::size_t sample = 64;
  double bytes = 0;
  const std::size_t stride = ceil_div(tasks.size(), sample);
  for (std::size_t i = 0; i < tasks.size(); i += stride) {
    const Item& item = tasks[i].item;
    const double unknown = item.kind == Item::Kind::Archive ? members_in_a_pipe * member_bytes : 0;
    bytes += size_of_file(item.name, job).value_or(unknown) * static_cast<double>(std::min(stride, tasks.size() - i));
  }
  bytes /= static_cast<double>(std::min(options.shard.count, tasks.size()));
  for (const auto& [item, index, targets] : std::span(tasks).first(std::min(tasks.size(), sample))) {
    if (item.kind == Item::Kind::Archive)
      return estimate(options, ImageFormat::Jpeg, targets, member_size, bytes / member_bytes, SIZE_MAX, job);
    const std::optional<Image> header = probe(item.name, options.max_pixels, job);
    if (!header) continue;
    const double each =
        header->yuv ? static_cast<double>(header->yuv->format.bytes()) : size_of_file(item.name, job).value_or(bytes);
    return estimate(options, header->format, targets, {header->layout().width, header->layout().height}, bytes / each,
                    tasks.size(), job);
  }
  return {static_cast<double>(tasks.size()), 0};
}

}  // namespace

double frames_in(const Item& item, std::size_t frame_bytes, const Job& job) {
  const std::optional<double> size = size_of_file(item.name, job);
  return size ? std::ceil(*size / static_cast<double>(frame_bytes)) : frames_in_a_pipe;
}

void place_early(const ImgprocOptions& options, const Work& work, Job& job) {
  if (!is_automatic(job) || work.tasks.empty()) return job.place({});
  if (options.raw) {
    double frames = 0;
    for (const Task& task : work.tasks) frames += frames_in(task.item, options.raw->bytes(), job);
    job.place(estimate(options, ImageFormat::Raw, work.tasks[0].targets,
                       {options.raw->layout.width, options.raw->layout.height}, frames, 4, job));
  } else if (work.is_batch || options.export_cube) {
    job.place(estimate_batch(options, work.tasks, job));
  }
}

void place_single(const ImgprocOptions& options, const Item& item, std::span<const Target> targets,
                  const PictureSize& size, double frames, Job& job) {
  // From a pipe to a format that holds frames, it is taken for a stream.
  const Target& first = targets[0];
  const bool is_stream = !size_of_file(item.name, job) && first.name.name == "-" && first.format != ImageFormat::Jpeg &&
                         first.format != ImageFormat::Png;
  job.place(estimate(options, format_named_by(item.name), targets, size, is_stream ? frames_in_a_pipe : frames,
                     is_stream || frames > 1 ? 4 : 1, job));
}

}  // namespace gpuc::imgproc
