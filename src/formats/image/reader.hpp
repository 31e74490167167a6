#pragma once

#include <functional>
#include <optional>

#include "base/dtype.hpp"
#include "formats/image/codec.hpp"

namespace gpuc {

/// Takes pictures from a file or a pipe, recognising the format by content. PNG, PNM, .npy and raw frames may follow
/// one another.
class ImageReader {
 public:
  /// Finishes the decoding. That needs the input no longer, so another thread can be reading the next frame.
  using Frame = std::function<Image()>;

  /// With `raw`, the input is headerless frames of that layout.
  ImageReader(Input input, DecodeOptions options, std::optional<PixelLayout> raw = {});

  const std::string& name() const { return input_.name(); }

  /// Nothing after the last frame. The first call gives a frame or throws. Errors name the file.
  std::optional<Frame> next();

  /// After the last frame of a stream: whether more than padding follows it. Other formats note that in the Image.
  bool has_trailer();

 private:
  std::optional<Frame> take_frame();
  Frame take_first();
  std::string frame_name() const;

  Input input_;
  DecodeOptions options_;
  std::optional<PixelLayout> raw_;
  std::optional<ImageFormat> stream_;  ///< Set if more frames may follow.
  std::size_t count_ = 0;
};

/// Whether the input starts as a picture does, and as no text could. It consumes nothing.
bool looks_like_picture(Input& input);
bool looks_like_tiff(ByteView start);

/// A picture as an array: height x width, and then channels if there are several.
Shape shape_of(const PixelLayout& layout);
DType dtype_of(Depth depth);

/// The first picture.
Image read_image(Input input, const DecodeOptions& options = {});

}  // namespace gpuc
