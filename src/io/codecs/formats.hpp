#pragma once

#include <array>

#include "base/names.hpp"
#include "io/codecs/animation.hpp"

namespace gpuc {

/// The names are also the extensions.
constexpr auto image_formats = std::to_array<Named<ImageFormat>>({
    {"png", ImageFormat::Png},   {"jpg", ImageFormat::Jpeg}, {"jpeg", ImageFormat::Jpeg},  {"jpe", ImageFormat::Jpeg},
    {"jfif", ImageFormat::Jpeg}, {"tif", ImageFormat::Tiff}, {"tiff", ImageFormat::Tiff},  {"webp", ImageFormat::WebP},
    {"pnm", ImageFormat::Pnm},   {"pbm", ImageFormat::Pbm},  {"pgm", ImageFormat::Pgm},    {"ppm", ImageFormat::Ppm},
    {"pam", ImageFormat::Pam},   {"bmp", ImageFormat::Bmp},  {"tga", ImageFormat::Tga},    {"gif", ImageFormat::Gif},
    {"hdr", ImageFormat::Hdr},   {"npy", ImageFormat::Npy},  {"raw", ImageFormat::Raw},    {"pfm", ImageFormat::Pfm},
    {"avif", ImageFormat::Avif}, {"jxl", ImageFormat::Jxl},  {"heic", ImageFormat::Heif},  {"heif", ImageFormat::Heif},
    {"hif", ImageFormat::Heif},  {"apng", ImageFormat::Png}, {"avifs", ImageFormat::Avif}, {"y4m", ImageFormat::Y4m},
});

/// How a format is read. Its files are recognised by their content.
struct Decoder {
  /// Whether a file of this format could start with these bytes. It gets `sniffed_bytes` of them, or all of a shorter
  /// file.
  bool (*sniff)(ByteView start) = nullptr;
  Image (*decode)(ByteView file, const DecodeOptions& options) = nullptr;
  /// For a format whose files may be concatenated: consumes just one. If null, a picture is all of its input.
  Bytes (*take)(Input& input) = nullptr;
  /// In place of `decode` and `take`, for an uncompressed format: consumes and decodes one picture.
  Image (*read)(Input& input, const DecodeOptions& options) = nullptr;
};
constexpr std::size_t sniffed_bytes = 18;

/// How a format is read and written without holding a whole picture.
struct StripCodec {
  std::optional<DescribedImage> (*describe)(ByteView file, const DecodeOptions& options) = nullptr;
  RowDecoder (*decoder)(ByteView file, const RowOptions& options) = nullptr;
  std::unique_ptr<StripEncoder> (*encoder)(const Image&, const PixelLayout&, const EncodeOptions&, ByteSink) = nullptr;
};

/// How a format's animations are read and written.
struct AnimationCodec {
  std::unique_ptr<FrameReader> (*reader)(ByteView file, const DecodeOptions& options) = nullptr;
  std::unique_ptr<FrameWriter> (*writer)(const EncodeOptions& options, ByteSink sink) = nullptr;
};

/// A format: what it can hold, and how it is read and written. Each is one row of the table in formats.cpp.
/// The table is constant and lasts as long as the process, so any thread may keep a pointer to a row.
struct Codec {
  ImageFormat format;
  std::string_view title;
  std::vector<std::size_t> channels = {};   ///< The counts that can be written, rising. Empty if it is only read.
  std::vector<Depth> depths = {};           ///< Likewise.
  std::size_t max_side = max_picture_side;  ///< Of a picture that is written.
  bool holds_metadata = false;              ///< And a colour profile.
  bool concatenates = false;                ///< Whether readers take several files in a row for frames.
  void (*encode)(const Image&, const EncodeOptions&, const ByteSink&) = nullptr;
  Decoder decoder = {};    ///< Empty if another row reads it, or if it has no header.
  StripCodec strips = {};  ///< Empty for most.
  AnimationCodec animation = {};
  bool has_pages = false;  ///< Its decoder takes DecodeOptions::frame.
  bool is_video = false;   ///< Planar YUV frames under one header. Its animation writer takes any run of pictures.
};

/// The codec whose signature the bytes start with. Null if there is none.
const Codec* sniff_codec(ByteView start);

const Codec& codec_of(ImageFormat format);

/// For messages: "PNG, JPEG, ..." and "png, jpg, ...".
std::string titles_of_readable_formats();
std::string names_of_writable_formats();

/// The format that a picture is written in if the user names none.
ImageFormat usual_result_of(ImageFormat input);

void require_sides_held_by(ImageFormat format, std::size_t width, std::size_t height);

/// The nearest layout that the format can hold: colour is kept before alpha. Throws if the picture is too large for it.
PixelLayout fit_layout(PixelLayout layout, ImageFormat format);

/// Writes it in `image.format`.
void encode_image(const Image& image, const EncodeOptions& options, const ByteSink& sink);

}  // namespace gpuc
