#pragma once

#include "io/codecs/codec.hpp"

// Animations are read and written a frame at a time. Each frame is a whole picture, as a browser would show it, and has
// its Image::timing. All the frames of one animation have the same layout.

namespace gpuc {

/// Decodes an animation's frames in order. The file's bytes must outlive it. For one thread at a time.
class FrameReader {
 public:
  virtual ~FrameReader() = default;

  virtual std::size_t count() const = 0;
  /// Call it at most count() times.
  virtual Image next() = 0;
};

/// Encodes an animation to the ByteSink that it was made with. For one thread at a time.
class FrameWriter {
 public:
  virtual ~FrameWriter() = default;

  /// In order. The first gives the file its metadata, and the last completes it.
  virtual void add(const Image& frame) = 0;
};

/// These give null unless the file has several frames.
std::unique_ptr<FrameReader> gif_frames(ByteView file, const DecodeOptions& options);
std::unique_ptr<FrameReader> png_frames(ByteView file, const DecodeOptions& options);
std::unique_ptr<FrameReader> webp_frames(ByteView file, const DecodeOptions& options);
std::unique_ptr<FrameReader> avif_frames(ByteView file, const DecodeOptions& options);
std::unique_ptr<FrameReader> jxl_frames(ByteView file, const DecodeOptions& options);

std::unique_ptr<FrameWriter> gif_writer(const EncodeOptions& options, ByteSink sink);
std::unique_ptr<FrameWriter> png_writer(const EncodeOptions& options, ByteSink sink);
std::unique_ptr<FrameWriter> webp_writer(const EncodeOptions& options, ByteSink sink);
std::unique_ptr<FrameWriter> avif_writer(const EncodeOptions& options, ByteSink sink);

/// For how long video shows a frame that has no delay.
constexpr double usual_frame_ms = 40;

/// Takes one more frame into FrameTiming::shortest_delay_ms, which starts at 0.
constexpr double shorter_delay(double shortest_ms, double delay_ms) {
  const double shown_ms = delay_ms > 0 ? delay_ms : usual_frame_ms;
  return shortest_ms > 0 && shortest_ms < shown_ms ? shortest_ms : shown_ms;
}

/// Browsers show a frame with a shorter delay for 100 ms.
constexpr std::size_t least_gif_delay_ms = 20;

/// Whether this libavif can write a loop count, as it can from version 1. Without one, an animation plays for ever.
bool avif_holds_loop_count();

/// Rounds frame delays to a format's unit. It carries each rounding error to the next frame, so that timing does not
/// drift.
class DelayRounder {
 public:
  explicit DelayRounder(double unit_ms) : unit_ms_(unit_ms) {}

  std::size_t next(double delay_ms, std::size_t least, std::size_t most);

 private:
  double unit_ms_;
  double owed_ = 0;
};

/// A part of a picture, in pixels.
struct Region {
  std::size_t left = 0;
  std::size_t top = 0;
  std::size_t width = 0;
  std::size_t height = 0;
};

Array copy_of_region(const Array& pixels, const Region& region);

/// The bounding box of the pixels in which two pictures differ. It is one pixel if they are equal.
Region changed_region(const Array& before, const Array& after);

/// Composites the partial frames of GIF and APNG into whole pictures. It owns its pixels, which start transparent.
class Canvas {
 public:
  enum class Blend { Replace, Over };
  /// What becomes of a frame's region before the next is drawn.
  enum class Disposal { Keep, Clear, Restore };

  /// The layout must have alpha, and 8 or 16 bits.
  explicit Canvas(const PixelLayout& layout);

  /// `patch` has the canvas's channels and depth. What lies outside the canvas is left out.
  void draw(const Array& patch, std::size_t left, std::size_t top, Blend blend, Disposal disposal);

  const Array& pixels() const { return pixels_; }
  Array snapshot(bool with_alpha, const DecodeOptions& options) const;

 private:
  MutableBytes row_of(const Region& region, std::size_t y) const;

  Array pixels_;
  Region last_;
  std::optional<Array> replacement_;  ///< What `last_` becomes before the next frame. Nothing to keep it.
};

}  // namespace gpuc
