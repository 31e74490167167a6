#include "commands/imgproc/jpeg_codec.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "image/device_pixels.hpp"
#include "jpeg/decoder.hpp"
#include "jpeg/encoder.hpp"

namespace gpuc::imgproc {
namespace {

constexpr std::size_t least_budget = 32 * mebibyte;
constexpr std::size_t roomy_seat = 512 * mebibyte;  // For 24 megapixels.

std::string_view why_not_device(Job& job, Codec choice) {
  if (choice == Codec::Cpu) return "as asked";
  if (job.on_cpu()) return "the job is on the CPU";
  if (choice == Codec::Auto && job.gpu().info().type == DeviceType::Software) return "the device is software";
  return job.gpu().memory_budget() < least_budget ? "device memory is short" : "";
}

}  // namespace

JpegCodec::JpegCodec(Job& job, Codec choice, std::size_t callers, std::size_t frames)
    : job_(job),
      choice_(choice),
      why_not_(why_not_device(job, choice)),
      seats_(uses_device() ? std::clamp(job.gpu().memory_budget() / 2 / roomy_seat, frames, callers) : 1),
      free_seats_(narrow<std::ptrdiff_t>(seats_)) {}

bool JpegCodec::reserve(const PixelLayout& layout, Permit& seat) {
  if (!uses_device() || !has_room(layout, {})) return false;
  if (!seat) seat = await_permit(free_seats_);
  return true;
}

std::optional<DecodedScan> JpegCodec::decode(const std::optional<JpegScan>& scan, ByteView bytes,
                                             const std::string& name, Permit& seat) {
  std::string_view reason = obstacle(scan, [&] { return jpeg::decoding_footprint(*scan, bytes.size()); });
  std::optional<DecodedScan> result;
  if (reason.empty() && reserve(scan->layout, seat)) {
    const auto outcome =
        jpeg::decode(job_.gpu(), convoy_, *scan, bytes, {.persists = choice_ == Codec::Gpu, .stop = job_.call.stop});
    if (const auto* decoded = std::get_if<jpeg::Decoded>(&outcome)) {
      result = {image::resident_pixels(scan->layout, decoded->samples), decoded->trailer};
    } else {
      reason = std::get<jpeg::Declined>(outcome).reason;
      seat.reset();
    }
  }
  report_codec(job_.log, name, "decoded", reason);
  return result;
}

std::shared_ptr<PixelStore> JpegCodec::encode(const std::optional<JpegScan>& scan, const Pixels& pixels,
                                              const std::string& name, Permit& seat) {
  const std::string_view reason = obstacle(scan, [&] { return jpeg::encoding_footprint(*scan); });
  report_codec(job_.log, name, "encoded", reason);
  if (!reason.empty() || !reserve(pixels.layout, seat)) return nullptr;
  const Context gpu = job_.gpu();
  return std::make_shared<image::StagedPixels>(jpeg::encode(gpu, convoy_, *scan, image::tensor_of(gpu, pixels)));
}

// A seat holds a source and its result together.
bool JpegCodec::has_room(const PixelLayout& layout, const jpeg::Footprint& footprint) const {
  const Context gpu = job_.gpu();
  return std::max(2 * layout.bytes(), footprint.total) <= gpu.memory_budget() / 2 / seats_ &&
         std::max(layout.bytes(), footprint.largest) <=
             std::min<std::size_t>(gpu.info().limits.buffer_range, INT32_MAX);
}

std::string_view JpegCodec::obstacle(const std::optional<JpegScan>& scan,
                                     const std::function<jpeg::Footprint()>& footprint) const {
  if (!uses_device()) return why_not_;
  if (!scan) return "it is not baseline grey, 4:4:4, 4:2:2 or 4:2:0 in one scan";
  return has_room(scan->layout, footprint()) ? "" : "it is too large for the device";
}

void report_codec(Log& log, const std::string& name, std::string_view verb, std::string_view reason) {
  log.detail(reason.empty() ? fmt::format("{}: JPEG {} on the GPU", name, verb)
                            : fmt::format("{}: JPEG {} on the CPU by libjpeg-turbo: {}", name, verb, reason));
}

}  // namespace gpuc::imgproc
