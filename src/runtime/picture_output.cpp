#include "runtime/picture_output.hpp"

#include "base/cancellation.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "image/process.hpp"
#include "io/codecs/formats.hpp"
#include "runtime/data_format.hpp"

namespace gpuc {

void write_picture(Output& output, Array pixels, ImageFormat format) {
  with_context(output.name(), [&] {
    Image image{.pixels = std::move(pixels), .format = format};
    if (fit_layout(image.layout(), format) != image.layout())
      image = image::process_on_cpu(std::move(image), image::Recipe(), format);
    encode_image(image, {.threads = available_threads()}, [&](ByteView bytes) { output.write(bytes); });
  });
}

PictureOutput::PictureOutput(const std::string& path, std::optional<ImageFormat> format, const PixelLayout& layout,
                             std::size_t frames, const Job& job)
    : job_(job), format_(format ? *format : picture_format_of(path, ImageFormat::Ppm)), layout_(layout) {
  const Codec& traits = codec_of(format_);
  if (!traits.encode) fail_usage("{}: gpuc does not write {}; pipe PPM frames to ffmpeg for that", path, traits.title);
  if (traits.is_video && frames > 1) fail_usage("{}: for {}, pipe PPM frames to imgproc or ffmpeg", path, traits.title);
  with_context(path, [&] { fit_layout(layout, format_); });
  if (path.find("{index") != std::string::npos) {
    names_.emplace(path);
    return;
  }
  if (frames > 1 && !traits.concatenates)
    fail_usage("{}: a {} file holds one frame; put {{index}} in the name, or use ppm", path, traits.title);
  job.keep_stdout_for_one(path);
  output_.emplace(job.call.create_binary(path));
}

void PictureOutput::write(Array pixels) {
  const ProfiledStage stage(job_.profiler(), "write");
  ++written_;
  if (names_) output_.emplace(job_.call.create_with_folders(names_->expand({.index = std::to_string(written_)})));
  write_picture(*output_, std::move(pixels), format_);
  if (!names_) return;
  commit();
  output_.reset();
}

void PictureOutput::commit() {
  throw_if_cancelled(job_.call.stop);
  if (output_) output_->commit();
}

}  // namespace gpuc
