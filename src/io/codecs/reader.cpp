#include "io/codecs/reader.hpp"

#include <algorithm>
#include <array>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "io/codecs/unsupported.hpp"
#include "io/codecs/y4m.hpp"
#include "io/codecs/yuv.hpp"
#include "io/metadata/edit.hpp"
#include "io/npy.hpp"

namespace gpuc {
namespace {

bool has_format(ByteView start, ImageFormat format) { return codec_of(format).decoder.sniff(start); }

void refuse_raw_tiff(const Codec& codec, ByteView file, const std::string& name) {
  if (const auto refusal = codec.format == ImageFormat::Tiff ? refusal_of_raw_tiff(file, name) : std::nullopt)
    fail("{}", *refusal);
}

}  // namespace

PictureSize EncodedImage::size() const {
  const PixelLayout layout = describe({.max_pixels = SIZE_MAX}).layout();
  return {layout.width, layout.height};
}

Image EncodedImage::describe(DecodeOptions options) const {
  options.header_only = true;
  return samples ? *samples : with_context(name, [&] { return codec->decoder.decode(*file, options); });
}

Image EncodedImage::decode(const DecodeOptions& options) const {
  return with_context(name, [&] {
    Image image = samples ? *samples : codec->decoder.decode(*file, options);
    image.colour = declared_colour_space(image);
    if (image.yuv) image.pixels = image.pixels.to_host();
    return image;
  });
}

std::optional<Image> EncodedImage::defer(const DecodeOptions& options) const {
  if (!file || !codec->strips.describe) return std::nullopt;
  return with_context(name, [&]() -> std::optional<Image> {
    std::optional<DescribedImage> described = codec->strips.describe(*file, options);
    if (!described) return std::nullopt;
    Image& image = described->image;
    image.pixels = pixels_on_demand(
        described->layout, [self = *this, options] { return self.codec->decoder.decode(*self.file, options).pixels; });
    image.colour = declared_colour_space(image);
    return std::move(image);
  });
}

ImageReader::ImageReader(Input input, DecodeOptions options, std::optional<RawFormat> raw, Frames frames)
    : input_(std::move(input)), options_(std::move(options)), raw_(raw), frames_(frames) {}

std::optional<EncodedImage> ImageReader::next() {
  std::optional<EncodedImage> frame;
  try {
    frame = take_frame();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Job) throw;
    std::string_view cause = error.what();
    if (cause.starts_with(name() + ": ")) cause.remove_prefix(name().size() + 2);
    fail("{}: {}", frame_name(), cause);
  }
  if (frame) ++count_;
  return frame;
}

bool ImageReader::may_have_more() {
  return animation_ || (!options_.frame && (raw_ || stream_) && (input_.may_wait() || !input_.at_end()));
}

std::string ImageReader::frame_name() const {
  return count_ == 0 ? name() : fmt::format("{}: frame {}", name(), count_ + 1);
}

std::optional<EncodedImage> ImageReader::take_frame() {
  if (animation_) {
    const Image frame = animation_->next();
    if (frame.timing.value().is_last()) animation_.reset();
    return EncodedImage{frame_name(), &codec_of(frame.format), {}, frame};
  }
  if (options_.frame && count_ > 0) return std::nullopt;
  std::optional<EncodedImage> picture = take_picture();
  // The chosen one may be a later picture of a stream.
  const bool was_found = animation_file_ || (picture && picture->codec->has_pages);
  while (picture && !was_found && count_ < options_.frame) {
    ++count_;
    picture = take_picture();
  }
  // This throws that there is no such frame. Resetting the count keeps a frame's number out of the message.
  if (!picture && options_.frame) options_.frame_among(std::exchange(count_, 0));
  return picture;
}

std::optional<EncodedImage> ImageReader::take_picture() {
  if (count_ == 0 && input_.at_end()) fail("the file is empty");
  if ((raw_ || video_) && input_.at_end()) return std::nullopt;
  if (raw_) return EncodedImage{frame_name(), &codec_of(ImageFormat::Raw), {}, read_raw(*raw_)};
  if (video_) return EncodedImage{frame_name(), stream_, {}, read_y4m_frame(input_, *video_, options_)};
  if (count_ > 0 && !has_another_frame()) {
    stream_ = nullptr;
    return std::nullopt;
  }
  const Codec& codec = count_ == 0 ? find_codec(input_) : *stream_;
  const Decoder& decoder = codec.decoder;
  if (decoder.read || decoder.take) stream_ = &codec;
  if (decoder.read) {
    Image image = decoder.read(input_, options_);
    if (image.yuv) video_ = {.format = image.yuv->format, .stream_tags = image.yuv->stream_tags};
    return EncodedImage{frame_name(), &codec, {}, std::move(image)};
  }
  const auto file = std::make_shared<const Bytes>(decoder.take ? decoder.take(input_) : input_.read_rest());
  refuse_raw_tiff(codec, *file, name());
  return count_ == 0 ? choose_from(codec, file) : EncodedImage{frame_name(), &codec, file};
}

Image ImageReader::read_raw(const RawFormat& format) {
  if (format.yuv) return read_yuv_frame(input_, {*format.yuv}, options_);
  Image image{.pixels = options_.make_pixels(format.layout)};
  input_.read(image.pixels.bytes());
  return image;
}

// A codec's own decoder gives the first frame of an animation, and notes the others.
EncodedImage ImageReader::choose_from(const Codec& codec, std::shared_ptr<const Bytes> file) {
  const bool wants_others = options_.frame || frames_ == Frames::All;
  if (wants_others && codec.animation.reader) animation_ = codec.animation.reader(*file, options_);
  if (!animation_) return {name(), &codec, file};
  animation_file_ = std::move(file);
  stream_ = nullptr;
  for (std::size_t skipped = options_.frame_among(animation_->count()); skipped > 0; --skipped) animation_->next();
  Image frame = animation_->next();
  frame.frames = animation_->count();
  if (!options_.frame) return {name(), &codec, {}, frame};
  animation_.reset();
  return {name(), &codec, {}, as_still(std::move(frame), true)};
}

// Anything else after a picture is padding or somebody's trailer, as other readers hold too.
bool ImageReader::has_another_frame() {
  if (!stream_) return false;
  if (stream_->format == ImageFormat::Png) {
    return starts_with(input_.peek(1), png_signature.substr(0, 1)) &&
           png_signature.starts_with(text_of(input_.peek(png_signature.size())));
  }
  if (stream_->format == ImageFormat::Npy) return stream_->decoder.sniff(input_.peek(npy_magic.size()));
  while (!input_.at_end() && input_.peek(1)[0] <= ' ') input_.read(1);
  return stream_->decoder.sniff(input_.peek(2));
}

bool ImageReader::has_trailer() { return !is_padding(input_.read_rest()); }

const Codec& find_codec(Input& input) {
  // An editor may have saved a text PNM file with a byte-order mark.
  if (input.peek(1)[0] == 0xef && starts_with(input.peek(4), "\xef\xbb\xbfP")) input.read(3);
  // A whole frame of PNM may be shorter than a signature.
  if (has_format(input.peek(2), ImageFormat::Pnm)) return codec_of(ImageFormat::Pnm);
  const ByteView start = input.peek(sniffed_bytes);
  if (const Codec* codec = sniff_codec(start)) return *codec;
  if (const std::optional<std::string> refusal = refusal_by_signature(start)) fail("{}", *refusal);
  if (const std::optional<std::string> refusal = refusal_by_extension(extension_of(input.name()))) fail("{}", *refusal);
  if (looks_like_tga(start)) return codec_of(ImageFormat::Tga);
  fail("not a picture in a known format ({})", titles_of_readable_formats());
}

Image describe_picture(Input input, std::size_t max_pixels) {
  return with_context(std::string(input.name()), [&] {
    if (input.at_end()) fail("the file is empty");
    const Codec& codec = find_codec(input);
    const DecodeOptions options{.max_pixels = max_pixels, .header_only = true};
    if (codec.decoder.read) return codec.decoder.read(input, options);
    const HostBuffer file = input.map_rest();
    refuse_raw_tiff(codec, file.bytes(), input.name());
    return codec.decoder.decode(file.bytes(), options);
  });
}

PictureSize upright_size(const Image& image) {
  constexpr int first_transposed = 5;
  const PixelLayout layout = image.layout();
  return orientation_of(image.metadata) >= first_transposed ? PictureSize{layout.height, layout.width}
                                                            : PictureSize{layout.width, layout.height};
}

bool looks_like_tiff(ByteView start) { return has_format(start, ImageFormat::Tiff); }

// A table's headings may well start with BM or P1.
bool looks_like_picture(Input& input) {
  const ByteView start = input.peek(sniffed_bytes);
  if (has_format(start, ImageFormat::Pnm)) {
    using namespace std::string_view_literals;
    const std::string_view rest = text_of(start.subspan(2));
    const std::size_t next = rest.find_first_not_of(" \t\r\n");
    return next > 0 && next < rest.size() && "#0123456789WHDMT"sv.find(rest[next]) != std::string_view::npos;
  }
  if (starts_with(start, "BM")) return std::ranges::count(start, 0) > 0;
  const Codec* codec = sniff_codec(start);
  if (codec && codec->format == ImageFormat::Png) return starts_with(start, png_signature);
  return codec ? codec->format != ImageFormat::Npy : looks_like_tga(start);
}

Shape shape_of(const PixelLayout& layout) {
  return layout.channels == 1 ? Shape{layout.height, layout.width}
                              : Shape{layout.height, layout.width, layout.channels};
}

Image read_image(Input input, const DecodeOptions& options) {
  return ImageReader(std::move(input), options).next()->decode(options);
}

}  // namespace gpuc
