#pragma once

#include <future>
#include <map>

#include "base/in_order.hpp"
#include "image/adaptation.hpp"
#include "image/cpu_renderer.hpp"
#include "image/process.hpp"
#include "io/codecs/jpeg.hpp"
#include "io/codecs/reader.hpp"
#include "jpeg/bitstream.hpp"
#include "pipeline/destinations.hpp"
#include "pipeline/reservation.hpp"
#include "png/encoder.hpp"

// What flows through the pipeline. One stage owns a Picture at a time, and hands it on.

namespace gpuc::imgproc {

struct Conversion;

/// What one frame becomes for one target.
struct Rendition {
  std::size_t target;  ///< Its place among the conversion's.
  image::PlannedImage planned;
  EncodeOptions encoding;
  std::optional<std::string> sized_name = {};  ///< If the target's name depends on the size.
  bool is_skipped = false;                     ///< Known only once that is.

  bool needs_pixels = true;                   ///< On the host.
  std::optional<JpegPreamble> preamble = {};  ///< Set if the device is to encode it as JPEG.
  bool is_png_for_device = false;
  bool is_yuv_for_device = false;

  std::optional<Array> pixels = {};  ///< They are on the device only if the last stage takes them so.
  std::optional<Staging> scan = {};  ///< From the device's encoder.
  png::Strips strips = {};           ///< Likewise. If any is missing, there are pixels.
  std::vector<Bytes> encoded = {};   ///< The parts of the file, if that was made before its turn to be written.
  std::optional<image::Verification> verification = {};

  bool needs_rendering() const { return !is_skipped && !planned.is_copy; }
};

/// By target.
using FrameHistories = std::map<std::size_t, image::FrameHistory>;

/// One frame of one input. The last may be empty, and only mark the end.
struct Picture {
  std::shared_ptr<Conversion> conversion;
  Reservation reservation;
  std::size_t frame = 0;
  bool is_last = false;
  std::exception_ptr failure = {};

  std::optional<EncodedImage> encoded = {};       ///< From reading until planning.
  std::optional<EncodedImage> original = {};      ///< The same to the end, for an inspection of the first frame.
  std::string name = {};                          ///< For messages.
  std::optional<jpeg::Bitstream> bitstream = {};  ///< Set if the device is to decode it. Its pixels are then deferred.
  std::optional<YuvFrame> planes = {};            ///< Likewise, for a frame of video that the device is to convert.
  std::optional<image::RangeCheck> range_check = {};
  std::vector<Rendition> renditions = {};
  std::vector<std::size_t> full_targets = {};  ///< Those that hold one frame, and so have no room for this.

  /// Frames are planned side by side, and pass their automatic corrections on through these.
  std::future<FrameHistories> earlier_history = {};
  std::optional<std::promise<FrameHistories>> history = {};

  Share share = 0;  ///< Of a batch.
  bool is_for_device = false;
  bool needs_tiles = false;  ///< It is too large for one submission, and is a batch by itself.
};

using PicturePointer = std::unique_ptr<Picture>;

/// What has been written to one target. The layout is the last frame's; the verification covers them all.
struct Outcome {
  std::unique_ptr<Sink::Entry> entry;
  std::unique_ptr<FrameWriter> animation;  ///< It writes to the entry.
  PixelLayout layout;
  ImageFormat format = ImageFormat::Raw;
  std::size_t frames = 0;
  std::optional<image::Verification> verification;
  std::optional<std::string> sized_name;
  bool is_skipped = false;
};

/// One input on its way to its outputs.
struct Conversion {
  // These are fixed before its first frame is read.
  std::size_t order = 0;
  Item item;
  std::string index;
  std::vector<Target> targets;
  bool is_duplicate = false;   ///< An earlier input has its output, and `failure` says so.
  std::vector<bool> in_place;  ///< For each target.

  // These belong to whichever thread is reading its next frame.
  std::optional<ImageReader> reader;
  bool may_wait = false;
  std::size_t frames_read = 0;
  std::future<FrameHistories> latest_history;

  std::atomic<std::size_t> frames_written = 0;
  std::atomic<bool> has_failed = false;
  std::atomic<bool> needs_no_more_frames = false;

  // These belong to whichever thread is taking frames from `arrivals`, and then to the one that commits it.
  InOrder<PicturePointer> arrivals;
  std::vector<Outcome> outcomes;  ///< For each target.
  std::string failure;
  std::vector<std::string> notices;
  bool position_removed = false;
  std::vector<Reservation> reservations;  ///< Of results that wait in memory.
};

using ConversionPointer = std::shared_ptr<Conversion>;

/// Runs `work`, and gives its exception if that concerns only one picture. Any other is thrown.
template <class Work>
std::exception_ptr failure_of(const Work& work) try {
  work();
  return nullptr;
} catch (const Error& error) {
  if (error.kind() != ErrorKind::Job) throw;
  return std::current_exception();
} catch (const std::bad_alloc&) {
  return std::current_exception();
}

/// The message of such a failure.
std::string message_of(const std::exception_ptr& failure, const Item& item);

/// Such a failure goes on with the picture, and is reported in its turn.
template <class Work>
void attempt(Picture& picture, const Work& work) {
  if (std::exception_ptr failure = failure_of(work)) picture.failure = std::move(failure);
}

}  // namespace gpuc::imgproc
