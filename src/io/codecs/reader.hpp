#pragma once

#include <memory>
#include <optional>

#include "base/dtype.hpp"
#include "io/codecs/formats.hpp"

namespace gpuc {

/// One picture, read from its input but not yet decoded, so that one thread can decode it while another reads the next.
/// Copies share the file's bytes. Errors begin with its name.
struct EncodedImage {
  std::string name;
  const Codec* codec = nullptr;
  std::shared_ptr<const Bytes> file = {};
  std::optional<Image> samples = {};  ///< In place of the file, if the codec decodes as it reads.

  /// From its header.
  PictureSize size() const;
  /// Reads only the header. The pixels have a layout, but may not be readable.
  Image describe(DecodeOptions options) const;
  /// Decodes the pixels, and works out the colour space.
  Image decode(const DecodeOptions& options) const;

  /// As decode(), but with deferred pixels. Nothing unless the file can be decoded by rows.
  std::optional<Image> defer(const DecodeOptions& options) const;
  /// Only if defer() gave an image. This must outlive the decoder, whose errors do not name the file.
  RowDecoder rows(const RowOptions& options) const { return codec->strips.decoder(*file, options); }
};

/// The format of headerless video frames, which the user must give.
struct RawFormat {
  PixelLayout layout;
  std::optional<YuvFormat> yuv = {};  ///< Set if they are planar.

  std::size_t bytes() const { return yuv ? yuv->bytes() : layout.bytes(); }
};

/// What an ImageReader gives of an animation, unless a frame was chosen.
enum class Frames { First, All };

/// Takes pictures from a file or a pipe, recognising the format by content. PNG, PNM, .npy, Y4M and raw frames may
/// follow one another. For one thread at a time.
class ImageReader {
 public:
  /// With `raw`, the input is headerless frames of that format.
  ImageReader(Input input, DecodeOptions options, std::optional<RawFormat> raw = {}, Frames frames = Frames::First);

  const std::string& name() const { return input_.name(); }
  bool may_wait() const { return input_.may_wait(); }

  /// Nothing after the last frame. The first call gives a frame or throws. Errors name the file.
  std::optional<EncodedImage> next();

  /// False only if next() is sure to give nothing. It never waits.
  bool may_have_more();

  /// After the last frame of a stream: whether more than padding follows it. Other formats note that in the Image.
  bool has_trailer();

 private:
  std::optional<EncodedImage> take_frame();
  std::optional<EncodedImage> take_picture();
  Image read_raw(const RawFormat& format);
  EncodedImage choose_from(const Codec& codec, std::shared_ptr<const Bytes> file);
  bool has_another_frame();
  std::string frame_name() const;

  Input input_;
  DecodeOptions options_;
  std::optional<RawFormat> raw_;
  Frames frames_;
  std::shared_ptr<const Bytes> animation_file_;
  std::unique_ptr<FrameReader> animation_;  ///< Set while it has frames left to give.
  const Codec* stream_ = nullptr;           ///< Set if more frames may follow.
  std::optional<YuvFrame> video_;           ///< What a Y4M header said.
  std::size_t count_ = 0;
};

/// The format of the picture that the input starts with. Throws if there is none.
const Codec& find_codec(Input& input);

/// As EncodedImage::describe(), reading as little as it can.
Image describe_picture(Input input, std::size_t max_pixels);

/// The width and height after the picture's orientation has been applied.
PictureSize upright_size(const Image& image);

/// Whether the input starts as a picture does, and could not be a text table. It consumes nothing.
bool looks_like_picture(Input& input);
bool looks_like_tiff(ByteView start);

/// A picture as an array: height x width, and then channels if there are several.
Shape shape_of(const PixelLayout& layout);

/// Reads and decodes the input's first picture.
Image read_image(Input input, const DecodeOptions& options = {});

}  // namespace gpuc
