#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "commands/imgproc/jpeg_codec.hpp"
#include "commands/imgproc/work.hpp"
#include "image/cpu_renderer.hpp"
#include "image/process.hpp"

namespace gpuc::imgproc {

/// Of the last frame; the verification covers them all.
struct Outcome {
  PixelLayout layout;
  ImageFormat format = ImageFormat::Raw;
  std::size_t frames = 0;
  std::optional<image::Verification> verification;
};

/// Takes one input to its output, with every frame that it holds. Thread-safe.
class Converter {
 public:
  Converter(const ImgprocOptions& options, Job& job, const Work& work);

  /// How many threads may call convert() at once.
  std::size_t files_at_once() const { return files_at_once_; }

  Outcome convert(const Task& task);

  /// Waits for the device.
  image::Renderer& renderer();

 private:
  JpegCodec& codec();
  DecodeOptions decode_options(const std::string& name, Permit& seat);
  EncodeOptions encode_options(const std::string& name, Permit& seat);
  Outcome write_frames(const Task& task, bool in_place);
  image::PlannedImage plan(Image image, const Task& task, bool in_place);
  std::optional<image::Verification> render(image::PlannedImage& planned, Permit& seat);
  void announce(const image::PlannedImage& planned, const std::string& name);

  const ImgprocOptions& options_;
  Job& job_;
  bool is_batch_;
  bool has_one_output_;
  std::atomic<bool> told_of_position_ = false;
  std::size_t files_at_once_;
  std::size_t frames_at_once_;
  std::size_t threads_per_file_;
  std::mutex codec_mutex_;
  std::optional<JpegCodec> codec_;
  std::mutex renderer_mutex_;
  std::unique_ptr<image::Renderer> renderer_;
};

}  // namespace gpuc::imgproc
