#include "commands/imgproc/converter.hpp"

#include <algorithm>

#include "base/cancellation.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "commands/imgproc/frame_line.hpp"
#include "commands/imgproc/georeferencing.hpp"
#include "commands/imgproc/glob_guard.hpp"
#include "commands/imgproc/placement.hpp"
#include "commands/replacement.hpp"
#include "formats/sidecars.hpp"
#include "image/device_renderer.hpp"
#include "image/losses.hpp"
#include "term/progress.hpp"

namespace gpuc::imgproc {
namespace {

ImageFormat writable(ImageFormat format) { return format == ImageFormat::Gif ? ImageFormat::Png : format; }

bool is_jpeg_to_jpeg(const Task& task) {
  return value_named(image_formats, extension_of(task.input)) == ImageFormat::Jpeg &&
         task.format.value_or(ImageFormat::Jpeg) == ImageFormat::Jpeg;
}

bool has_its_folder(const std::string& path, const Invocation& call) {
  std::error_code ignored;
  return path == "-" || std::filesystem::exists(call.resolve(path).parent_path() / ".", ignored);
}

void merge(std::optional<image::Verification>& all, const std::optional<image::Verification>& one) {
  if (one)
    all = {one->pixels + (all ? all->pixels : 0), std::max(one->max_error, all ? all->max_error : 0), one->tolerance};
}

}  // namespace

Converter::Converter(const ImgprocOptions& options, Job& job, const Work& work)
    : options_(options), job_(job), is_batch_(work.is_batch), has_one_output_(work.tasks.size() == 1) {
  const std::size_t threads = options.threads.value_or(available_threads());
  // A thread whose JPEGs are coded on the device mostly waits, so a few cores can serve more of them.
  constexpr std::size_t enough_for_device = 8;
  const bool mostly_waits = !options.threads && job.may_use_device() && options.codec != Codec::Cpu &&
                            std::ranges::all_of(work.tasks, is_jpeg_to_jpeg);
  files_at_once_ =
      std::clamp<std::size_t>(work.tasks.size(), 1, mostly_waits ? std::max(threads, enough_for_device) : threads);
  threads_per_file_ = std::max<std::size_t>(threads / files_at_once_, 1);
  // Reading, the device and writing take one each. Compressed frames can use more.
  frames_at_once_ = is_batch_ || threads == 1 ? 1 : options.raw ? 4 : std::clamp<std::size_t>(threads, 3, 8);
}

Outcome Converter::convert(const Task& task) {
  const bool in_place = replaces(task.output, task.input, job_.call);
  // An edit in place leaves the file whose it was.
  const bool will_be_ours = has_one_output_ && (!in_place || is_remembered_output(task.output, job_.call));
  const Outcome outcome = write_frames(task, in_place);
  if (will_be_ours) remember_output(task.output, job_.call);
  return outcome;
}

Outcome Converter::write_frames(const Task& task, bool in_place) {
  Profiler* profiler = job_.profiler();
  Permit first_seat;
  Input input = job_.call.open(task.input);
  DecodeOptions decoding = decode_options(input.name(), first_seat);
  decoding.on_size = [&](std::size_t width, std::size_t height) { place_single(options_, task, width, height, job_); };
  FrameLine line(std::move(input), std::move(decoding), options_.raw, job_.call.stop);
  // A lone output fails before the work if it can, but no folder is made for an input that turns out to be bad.
  std::optional<Output> output;
  if (!is_batch_ && has_its_folder(task.output, job_.call)) output.emplace(job_.call.create_binary(task.output));
  const std::string output_name = output ? output->name() : task.output;
  const bool guards_input = in_place && !options_.force;
  std::optional<Progress> progress;
  Outcome outcome;
  bool warned_of_frames = false;
  bool is_georeferenced = false;

  line.run(frames_at_once_, [&](std::size_t index, ImageReader::Frame& frame, const FrameLine::AwaitTurn& await_turn) {
    if (index > 0 && task.format && !traits_of(*task.format).concatenates) {
      await_turn();
      if (guards_input) blaming(line.name(), [] { refuse_losses({"its other frames"}); });
      if (!std::exchange(warned_of_frames, true))
        job_.log.notice(fmt::format("{}: it has more frames; only the first is used", line.name()));
      return;
    }
    Image image = profiled(profiler, "read", std::exchange(frame, {}));
    Permit seat = index == 0 ? std::move(first_seat) : Permit();
    const std::optional<image::RangeCheck> range_check =
        options_.recipe.range.given() ? std::nullopt : image::RangeCheck::of(image);
    image::PlannedImage planned = blaming(line.name(), [&] { return plan(std::move(image), task, in_place); });
    const std::optional<image::Verification> verification = blaming(line.name(), [&] { return render(planned, seat); });
    const Image& result = planned.result;
    if (range_check) blaming(line.name(), [&] { range_check->require_kept_in(result); });

    const ProfiledStage stage(profiler, "write");
    blaming(output_name, [&] {
      encode_image(result, encode_options(output_name, seat), [&](ByteView bytes) {
        await_turn();
        if (!output) output.emplace(job_.call.create_with_folders(task.output));
        output->write(bytes);
      });
    });
    if (index == 0) announce(planned, line.name());
    outcome = {result.pixels.layout, result.format, index + 1, outcome.verification};
    merge(outcome.verification, verification);
    is_georeferenced = !result.metadata.geo.empty();
    if (index == 0 && !is_batch_) progress.emplace(job_.log, "frames", 0);
    if (progress) progress->advance();
  });
  throw_if_cancelled(job_.call.stop);
  if (guards_input && line.has_trailer()) blaming(line.name(), [] { refuse_losses({"the trailer after it"}); });
  if (in_place) output->make_durable();
  output->commit();
  if (in_place) remove_overviews(output->target());
  if (is_georeferenced && !in_place && output->can_seek()) remove_stale_sidecars(output->target());
  return outcome;
}

image::Renderer& Converter::renderer() {
  const std::scoped_lock lock(renderer_mutex_);
  if (renderer_) return *renderer_;
  if (job_.on_cpu()) {
    renderer_ = std::make_unique<image::CpuRenderer>(threads_per_file_);
  } else {
    const std::size_t budget = job_.gpu().memory_budget() / (codec().uses_device() ? 2 : 1);
    renderer_ = std::make_unique<image::DeviceRenderer>(job_.gpu(), files_at_once_ * frames_at_once_, budget);
  }
  return *renderer_;
}

JpegCodec& Converter::codec() {
  const std::scoped_lock lock(codec_mutex_);
  return codec_ ? *codec_ : codec_.emplace(job_, options_.codec, files_at_once_ * frames_at_once_, frames_at_once_);
}

EncodeOptions Converter::encode_options(const std::string& name, Permit& seat) {
  EncodeOptions options = options_.recipe.output.encode_options(threads_per_file_);
  options.encode_scan = [this, name, &seat](const std::optional<JpegScan>& scan, const Pixels& pixels) {
    return codec().encode(scan, pixels, name, seat);
  };
  return options;
}

DecodeOptions Converter::decode_options(const std::string& name, Permit& seat) {
  DecodeOptions options;
  options.max_pixels = options_.max_pixels;
  // libjpeg and the other decoders never wait for the device to open.
  options.allocate = [this](std::size_t bytes) {
    const std::optional<Context> gpu = job_.may_use_device() ? job_.runtime.gpu_if_ready() : std::nullopt;
    return gpu ? image::DeviceRenderer::allocate(*gpu, bytes) : allocate_on_heap(bytes);
  };
  options.decode_scan = [this, name, &seat](const std::optional<JpegScan>& scan, ByteView bytes) {
    const bool is_free =
        options_.codec == Codec::Auto && !is_batch_ && job_.may_use_device() && !job_.runtime.is_served();
    if (is_free) report_codec(job_.log, name, "decoded", "that is done while the device opens");
    return is_free ? std::nullopt : codec().decode(scan, bytes, name, seat);
  };
  return options;
}

image::PlannedImage Converter::plan(Image image, const Task& task, bool in_place) {
  const ImageFormat format = task.format.value_or(writable(image.format));
  const image::OutputSettings& settings = options_.recipe.output;
  if (!task.format && !is_batch_) settings.require_honoured_by({format});
  const MetadataPolicy policy = settings.metadata.chosen().value_or(MetadataPolicy::All);
  if (format == ImageFormat::Tiff && policy == MetadataPolicy::All) read_georeferencing(image, task.input, job_.call);
  if (!image.metadata.geotiff.empty() && policy == MetadataPolicy::All) {
    image.warnings.emplace_back("its georeferencing is left out");
    image.omissions.emplace_back("its georeferencing");
  }
  const image::PlanOptions how{format, options_.max_pixels, threads_per_file_, in_place};
  if (!in_place || options_.force) return image::plan_image(std::move(image), options_.recipe, how);

  image::PlannedImage planned = image::plan_image(image, options_.recipe, how);
  std::vector<std::string> losses = image::losses_of(image, planned, settings);
  if (planned.frame.changes_anything()) {
    if (const std::optional<std::string> sidecar = georeferencing_sidecar(task.output, job_.call))
      losses.push_back("the georeferencing in " + *sidecar);
  }
  refuse_losses(losses);
  return planned;
}

std::optional<image::Verification> Converter::render(image::PlannedImage& planned, Permit& seat) {
  const image::Program& program = planned.program;
  const Pixels original = job_.options.verify ? planned.source : Pixels();
  image::Renderer& chosen = renderer();
  Pixels rendered;
  {
    const ProfiledStage stage(job_.profiler(), "render");
    const bool stays =
        planned.result.format == ImageFormat::Jpeg && !planned.no_data_marker && codec().reserve(program.output, seat);
    rendered = chosen.render(program, std::move(planned.source), job_.call.stop,
                             stays ? image::Place::Device : image::Place::Host);
    planned.finish(rendered);
    if (!stays) seat.reset();
  }
  if (!job_.options.verify) return std::nullopt;

  const ProfiledStage stage(job_.profiler(), "verify");
  const image::Verification check = image::verify(program, original, rendered, threads_per_file_);
  if (check.max_error > check.tolerance)
    fail("verify failed: the largest error is {:.3g}, and the tolerance {}", check.max_error, check.tolerance);
  return check;
}

void Converter::announce(const image::PlannedImage& planned, const std::string& name) {
  for (const std::string& warning : planned.result.warnings) job_.log.notice(fmt::format("{}: {}", name, warning));
  const bool is_by_default =
      !options_.recipe.output.metadata.given() && traits_of(planned.result.format).holds_metadata;
  if (planned.position_removed && is_by_default && !told_of_position_.exchange(true)) {
    job_.log.notice(fmt::format("{}: the camera's position is left out{}; --metadata all keeps it", name,
                                has_one_output_ ? "" : ", here and in any other new file"));
  }
}

}  // namespace gpuc::imgproc
