#pragma once

#include <functional>

#include "base/input.hpp"
#include "base/limits.hpp"
#include "io/codecs/image.hpp"

// What the decoders and encoders have in common, and their entry points. They throw without the file's name.

namespace gpuc {

/// Owns an object of a C library, with the function that frees it.
template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

struct DecodeOptions {
  std::size_t max_pixels = default_max_pixels;
  PixelAllocator allocate = {};
  std::size_t threads = 1;
  std::optional<std::size_t> frame = {};  ///< The frame or page to take, from 0, if one was chosen.
  bool header_only = false;               ///< The pixels then have a layout, and cannot be read.
  std::optional<YuvMatrix> matrix = {};   ///< Of video, if one was chosen.

  /// Which of so many frames or pages to decode. Throws if the chosen one is not among them.
  std::size_t frame_among(std::size_t count) const;

  /// Throws if a header's size is zero or over the limit.
  void check_size(std::size_t width, std::size_t height) const;

  /// Checks the size, and allocates the pixels. With `header_only`, they are deferred, and reading them throws.
  Array make_pixels(const PixelLayout& layout) const;
};

/// Throws if the picture is large and the file is shorter than `least_bytes`, the least that could encode it. So a
/// false header cannot make a decoder allocate much.
void require_pixel_data(std::string_view format, std::size_t width, std::size_t height, std::size_t least_bytes,
                        ByteView file);

/// For a decoder that has read a palette picture's indices as 8-bit grey. It gives the image its colours.
void apply_palette(Image& image, std::vector<IndexedPixels::Colour> palette, std::size_t channels,
                   const DecodeOptions& options);

struct EncodeOptions {
  static constexpr int default_quality = 90;

  std::optional<int> quality;
  std::optional<Subsampling> subsampling;
  int compression = 1;
  bool lossless = false;
  std::size_t threads = 1;  ///< The bytes do not depend on it.
  std::optional<int> effort = {};
  bool optimize = false;
  bool progressive = false;
  std::optional<std::size_t> colours = {};  ///< The most that a palette may have.
  bool dither = true;
  bool finds_palette = false;  ///< A PNG whose colours fit in a palette is to have one.

  /// A lossless picture that keeps its format stays so, unless a quality is given.
  bool is_lossless(const Image& image) const { return lossless || (image.lossless && !quality); }
};

/// Receives an encoder's output, in order. The view is valid only during the call.
using ByteSink = std::function<void(ByteView)>;

/// Decodes a picture from the top: each call fills `rows` with the next few. The one that reaches the last row also
/// checks the end of the file. For one thread at a time.
using RowDecoder = std::function<void(MutableBytes rows)>;

struct RowOptions {
  std::size_t threads = 1;
  bool halves = false;  ///< Decode at half size, rounded up. Only JPEG can, and it saves much of the work.
};

/// Encodes a picture a strip of rows at a time, to the same bytes as if it were given whole.
class StripEncoder {
 public:
  virtual ~StripEncoder() = default;

  /// The height of every strip but the last.
  virtual std::size_t strip_rows() const = 0;

  /// Compresses the strip that starts at row `top`. Any thread may call it, in any order. `above` is the row before the
  /// strip, and is empty for the first.
  /// It returns a function that writes the strip. Those must run one at a time and in order, while `above` and `rows`
  /// are still valid.
  virtual std::function<void()> encode(std::size_t top, ByteView above, ByteView rows) = 0;
};

constexpr std::string_view png_signature = "\x89PNG\r\n\x1a\n";

/// Width and height.
using PictureSize = std::array<std::size_t, 2>;

/// Consumes one PNG file and no more, checking each chunk.
Bytes take_png(Input& input);
/// What all the frames of an APNG share: its layout, colour space and metadata. The pixels are not filled.
Image describe_animated_png(ByteView file, std::size_t max_pixels);
Image decode_png(ByteView file, const DecodeOptions& options);
Image decode_jpeg(ByteView file, const DecodeOptions& options);
Image decode_tiff(ByteView file, const DecodeOptions& options);
Image decode_webp(ByteView file, const DecodeOptions& options);
Image decode_bmp(ByteView file, const DecodeOptions& options);
Image decode_tga(ByteView file, const DecodeOptions& options);
Image decode_gif(ByteView file, const DecodeOptions& options);
Image decode_heif(ByteView file, const DecodeOptions& options);
Image decode_avif(ByteView file, const DecodeOptions& options);
Image decode_jxl(ByteView file, const DecodeOptions& options);
Image decode_hdr(ByteView file, const DecodeOptions& options);

/// All of a picture but its pixels.
struct DescribedImage {
  Image image;
  PixelLayout layout;
};

/// These give nothing unless the file is of a kind that can be decoded by rows.
std::optional<DescribedImage> describe_png(ByteView file, const DecodeOptions& options);
std::optional<DescribedImage> describe_jpeg(ByteView file, const DecodeOptions& options);
/// These take only a file that describe_png() or describe_jpeg() accepted. Its bytes must outlive the decoder.
RowDecoder png_rows(ByteView file, const RowOptions& options);
RowDecoder jpeg_rows(ByteView file, const RowOptions& options);

/// Deferred pixels. The first read calls `decode` for the whole picture, and later reads share the result.
Array pixels_on_demand(const PixelLayout& layout, std::function<Array()> decode);

/// These consume one picture and no more.
Image read_pnm(Input& input, const DecodeOptions& options);
Image read_npy_image(Input& input, const DecodeOptions& options);

/// TGA has no signature, only a header that is unlikely by chance.
bool looks_like_tga(ByteView start);

/// Each takes only the layouts that fit_layout() gives for its format.
void encode_png(const Image& image, const EncodeOptions& options, const ByteSink& sink);
void encode_jpeg(const Image& image, const EncodeOptions& options, const ByteSink& sink);
void encode_tiff(const Image& image, const EncodeOptions& options, const ByteSink& sink);
void encode_webp(const Image& image, const EncodeOptions& options, const ByteSink& sink);
void encode_gif(const Image& image, const EncodeOptions& options, const ByteSink& sink);
void encode_avif(const Image& image, const EncodeOptions& options, const ByteSink& sink);
void encode_jxl(const Image& image, const EncodeOptions& options, const ByteSink& sink);
void encode_pnm(const Image& image, const EncodeOptions& options, const ByteSink& sink);
void encode_bmp(const Image& image, const EncodeOptions& options, const ByteSink& sink);
void encode_tga(const Image& image, const EncodeOptions& options, const ByteSink& sink);
void encode_hdr(const Image& image, const EncodeOptions& options, const ByteSink& sink);
void encode_npy(const Image& image, const EncodeOptions& options, const ByteSink& sink);

/// These take the metadata from `image`, whose own pixels are not used. `layout` is that of the rows to come.
std::unique_ptr<StripEncoder> png_strip_encoder(const Image& image, const PixelLayout& layout,
                                                const EncodeOptions& options, ByteSink sink);
std::unique_ptr<StripEncoder> jpeg_strip_encoder(const Image& image, const PixelLayout& layout,
                                                 const EncodeOptions& options, ByteSink sink);

}  // namespace gpuc
