#pragma once

#include "io/codecs/image.hpp"
#include "io/name_template.hpp"
#include "runtime/job.hpp"

namespace gpuc {

/// Converts it first, if the format cannot hold it as it is.
void write_picture(Output& output, Array pixels, ImageFormat format);

/// Where rendered pictures go: one to a file, several in a stream, or a file each if the name has {index} in it.
/// The job must outlive it. For one thread at a time.
class PictureOutput {
 public:
  /// With no format, the extension decides, and with no extension it is PPM. Throws usage errors.
  PictureOutput(const std::string& path, std::optional<ImageFormat> format, const PixelLayout& layout,
                std::size_t frames, const Job& job);

  const PixelLayout& layout() const { return layout_; }

  void write(Array pixels);
  void commit();

 private:
  const Job& job_;
  ImageFormat format_;
  PixelLayout layout_;
  std::optional<NameTemplate> names_;
  std::optional<Output> output_;
  std::size_t written_ = 0;
};

}  // namespace gpuc
