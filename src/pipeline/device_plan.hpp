#pragma once

#include <mutex>

#include "image/renderer.hpp"
#include "jpeg/frame.hpp"
#include "pipeline/picture.hpp"
#include "runtime/job.hpp"
#include "runtime/kernel_prefetch.hpp"

namespace gpuc::imgproc {

/// The most staging memory that one picture may take. Such memory cannot be swapped out, and is slow to get.
constexpr std::size_t largest_staged = 128 * mebibyte;

/// The share of a batch that so much host memory takes, for a picture of so many pixels, on either path.
Share share_of_host(std::size_t bytes, std::size_t pixels);

/// How a job uses the device: how many batches at once, how large, and whether for codecs. It is worked out when it is
/// first asked for, which waits for the device to open. Thread-safe.
class DevicePlan {
 public:
  DevicePlan(Job& job, Coder coder) : job_(job), coder_(coder) {}

  struct Limits {
    std::size_t batches_at_once;
    std::size_t batch_bytes;   ///< The device memory for each.
    std::size_t render_bytes;  ///< The part of that for the passes. The codecs have the rest.
    image::Workload render;    ///< For all the passes of a batch.
  };
  /// The job must be on the device.
  const Limits& limits();

  /// Empty if the device runs the codecs.
  std::string_view why_device_does_not_code();
  /// Why the device cannot code this JPEG, though it runs the codecs. Empty if it can.
  std::string_view obstacle(const PixelLayout& layout, const jpeg::Footprint& footprint);

  /// The same for encoding a PNG.
  std::string_view png_obstacle(const PixelLayout& layout);

  /// Whether it converts between such frames and RGB.
  bool converts(const YuvFormat& format);

  /// These start to compile the kernels of the job's first picture. The first does not wait for the device to open.
  void prefetch_passes(const Picture& picture);
  void prefetch_codecs(const Picture& picture);

  StagingArena& arena();
  /// Null until the device is open. It never waits.
  StagingArena* arena_if_ready();

  /// Raises the picture's reservation to what it takes on the device, and says if it needs tiles.
  void reserve_for(Picture& picture, const jpeg::Footprint& decoding);

 private:
  Job& job_;
  Coder coder_;
  std::once_flag measured_;
  Limits limits_{};
  std::mutex arena_mutex_;
  std::optional<StagingArena> arena_;
  std::once_flag passes_started_;
  std::once_flag codecs_started_;
  std::optional<KernelPrefetch> passes_;
  std::optional<KernelPrefetch> codecs_;
};

constexpr std::string_view unusual_jpeg = "it is not baseline or progressive, in grey, 4:4:4, 4:2:2 or 4:2:0";

/// For -v. With no reason, the device did it.
void report_codec(Log& log, const std::string& name, std::string_view verb, std::string_view reason);
void report_png_encoder(Log& log, const std::string& name, std::string_view reason);

}  // namespace gpuc::imgproc
