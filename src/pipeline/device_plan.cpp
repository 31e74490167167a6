#include "pipeline/device_plan.hpp"

#include "image/batch_renderer.hpp"
#include "image/device_renderer.hpp"
#include "image/pass_kernel.hpp"
#include "io/codecs/yuv.hpp"
#include "jpeg/decoder.hpp"
#include "jpeg/encoder.hpp"

namespace gpuc::imgproc {
namespace {

// A batch ends at the first of these. They are enough to fill a large GPU.
constexpr double batch_pictures = 256;
constexpr double batch_pixels = 50e6;

// While one batch runs, the host prepares the next.
constexpr std::size_t max_batches_at_once = 2;

constexpr std::size_t least_budget_for_codecs = 32 * mebibyte;

}  // namespace

// Decoding takes about as long for a few large files as for one, so a batch has room for four whatever their size.
// Small pictures may take more memory between them, since it takes many to keep the device busy.
Share share_of_host(std::size_t bytes, std::size_t pixels) {
  const double limit = pixels < 1'000'000 ? 20 * mebibyte : 4 * mebibyte;
  return share_for(std::clamp(static_cast<double>(bytes) / limit, 1 / batch_pictures, 0.25));
}

const DevicePlan::Limits& DevicePlan::limits() {
  std::call_once(measured_, [&] {
    const Context gpu = job_.gpu();
    const std::size_t budget = gpu.memory_budget();
    limits_.batches_at_once = std::clamp<std::size_t>(budget / gibibyte, 1, max_batches_at_once);
    limits_.batch_bytes = budget / limits_.batches_at_once;
    limits_.render_bytes = limits_.batch_bytes / (why_device_does_not_code().empty() ? 2 : 1);
    limits_.render = image::submission_limits(gpu.info(), limits_.render_bytes);
  });
  return limits_;
}

std::string_view DevicePlan::why_device_does_not_code() {
  if (coder_ == Coder::Cpu) return "as asked";
  if (job_.on_cpu()) return "the job is on the CPU";
  const Context gpu = job_.gpu();
  if (coder_ == Coder::Auto && gpu.info().type == DeviceType::Software) return "the device is software";
  return gpu.memory_budget() < least_budget_for_codecs ? "device memory is short" : "";
}

std::string_view DevicePlan::obstacle(const PixelLayout& layout, const jpeg::Footprint& footprint) {
  const std::size_t pixels = layout.bytes();
  const auto largest = static_cast<double>(std::max(pixels, footprint.largest));
  const bool has_room = std::max(2 * pixels, footprint.total) <= limits().batch_bytes / 2 &&
                        largest <= std::min(limits().render.buffer_bytes, double{INT32_MAX});
  return has_room ? "" : "it is too large for the device";
}

std::string_view DevicePlan::png_obstacle(const PixelLayout& layout) {
  const std::size_t bytes = png::encoding_bytes(layout);
  const std::string_view reason = obstacle(layout, {bytes, bytes / 2});
  return reason.empty() ? png::why_not_encodable(layout) : reason;
}

bool DevicePlan::converts(const YuvFormat& format) {
  return why_device_does_not_code().empty() && format.bytes() <= largest_staged &&
         obstacle(layout_of(format), {format.bytes(), format.bytes()}).empty();
}

void DevicePlan::prefetch_passes(const Picture& picture) {
  std::call_once(passes_started_, [&] {
    std::map<Digest, KernelRequest> kernels;
    for (const Rendition& rendition : picture.renditions) {
      const image::Program& program = rendition.planned.program;
      for (std::size_t i = 0; rendition.needs_rendering() && i < program.passes.size(); ++i)
        kernels.try_emplace(image::kernel_key(program, i), image::pass_kernel(program, i));
    }
    std::vector<KernelRequest> requests;
    requests.reserve(kernels.size());
    for (auto& [key, request] : kernels) requests.push_back(std::move(request));
    passes_.emplace(job_, std::move(requests));
  });
}

void DevicePlan::prefetch_codecs(const Picture& picture) {
  std::call_once(codecs_started_, [&] {
    std::vector<KernelRequest> requests;
    const auto add = [&](const std::vector<KernelRequest>& more) {
      requests.insert(requests.end(), more.begin(), more.end());
    };
    if (picture.bitstream) add(jpeg::decoding_kernels(*picture.bitstream));
    const auto is_jpeg = [](const Rendition& rendition) { return rendition.preamble.has_value(); };
    if (const auto jpeg = std::ranges::find_if(picture.renditions, is_jpeg); jpeg != picture.renditions.end())
      add(jpeg::encoding_kernels(jpeg->preamble.value().scan, jpeg->encoding.optimize));
    if (std::ranges::any_of(picture.renditions, &Rendition::is_png_for_device)) add(png::encoding_kernels());
    codecs_.emplace(job_, std::move(requests));
  });
}

StagingArena& DevicePlan::arena() {
  const Context gpu = job_.gpu();
  const std::scoped_lock lock(arena_mutex_);
  return arena_ ? *arena_ : arena_.emplace(gpu);
}

StagingArena* DevicePlan::arena_if_ready() {
  const bool is_ready = job_.is_placed() && job_.may_use_device() && job_.runtime.gpu_if_ready() && !job_.on_cpu();
  return is_ready ? &arena() : nullptr;
}

void DevicePlan::reserve_for(Picture& picture, const jpeg::Footprint& decoding) {
  const image::Workload& most = limits().render;
  image::Workload all;
  auto coding_bytes = static_cast<double>(decoding.total);
  double pixels = 0;
  for (const Rendition& rendition : picture.renditions) {
    if (!rendition.needs_rendering()) continue;
    const image::Program& program = rendition.planned.program;
    const image::Workload own = image::workload_of(program, {program.output.width, program.output.height});
    all.total_bytes += own.total_bytes + static_cast<double>(image::table_bytes(program));
    all.buffer_bytes += own.buffer_bytes;
    all.taps += own.taps;
    pixels = std::max({pixels, static_cast<double>(program.input.width * program.input.height),
                       static_cast<double>(program.output.width * program.output.height)});
    if (rendition.preamble)
      coding_bytes += static_cast<double>(jpeg::encoding_footprint(rendition.preamble->scan).total);
    if (rendition.is_png_for_device) coding_bytes += static_cast<double>(png::encoding_bytes(program.output));
    if (rendition.is_yuv_for_device) coding_bytes += static_cast<double>(program.output.bytes());
    picture.needs_tiles |=
        (rendition.needs_pixels || rendition.is_png_for_device) && program.output.bytes() > largest_staged;
  }
  // A kernel binds one buffer for all the pictures of a batch.
  const double room_to_code = std::min(static_cast<double>(limits().batch_bytes) / 2, most.buffer_bytes);
  const bool has_several = picture.renditions.size() > 1;
  picture.needs_tiles |= !all.fits_in(most) || (has_several && coding_bytes > room_to_code);
  const double fraction = std::max({pixels / batch_pixels, all.taps / most.taps, coding_bytes / room_to_code,
                                    all.total_bytes / std::min(most.total_bytes, most.buffer_bytes)});
  picture.share = std::max(picture.share, picture.needs_tiles ? whole_batch : share_for(fraction));
}

void report_codec(Log& log, const std::string& name, std::string_view verb, std::string_view reason) {
  log.detail(reason.empty() ? fmt::format("{}: JPEG {} on the GPU", name, verb)
                            : fmt::format("{}: JPEG {} on the CPU by libjpeg-turbo: {}", name, verb, reason));
}

void report_png_encoder(Log& log, const std::string& name, std::string_view reason) {
  log.detail(reason.empty() ? fmt::format("{}: PNG encoded on the GPU, but for any strips that need matches", name)
                            : fmt::format("{}: PNG encoded on the CPU: {}", name, reason));
}

}  // namespace gpuc::imgproc
