#pragma once

#include <functional>

#include "base/input.hpp"
#include "base/limits.hpp"
#include "io/codecs/image.hpp"

// What the decoders and encoders have in common, and their entry points. They throw without the file's name.

namespace gpuc {

struct DecodeOptions {
  std::size_t max_pixels = default_max_pixels;
  PixelAllocator allocate = {};

  /// Throws if a header's size is zero or over the limit.
  void check_size(std::size_t width, std::size_t height) const;

  /// Checks the size, and makes room.
  Array make_pixels(const PixelLayout& layout) const;
};

/// Throws if the picture is large, and the file shorter than the least that it could be coded in.
void require_pixel_data(std::string_view format, std::size_t width, std::size_t height, std::size_t least_bytes,
                        ByteView file);

/// For a decoder that has read a palette picture's indices as 8-bit grey. It gives the image its colours.
void apply_palette(Image& image, std::vector<IndexedPixels::Colour> palette, std::size_t channels,
                   const DecodeOptions& options);

enum class Subsampling { Full, Halved, Quartered };  ///< 4:4:4, 4:2:2 and 4:2:0.

struct EncodeOptions {
  static constexpr int default_quality = 90;

  std::optional<int> quality;
  std::optional<Subsampling> subsampling;
  int compression = 1;
  bool lossless = false;
  std::size_t threads = 1;  ///< The bytes do not depend on it.

  /// A lossless WebP stays so, unless a quality is given.
  bool is_lossless_webp(const Image& image) const { return lossless || (image.lossless && !quality); }
};

using ByteSink = std::function<void(ByteView)>;

constexpr std::string_view png_signature = "\x89PNG\r\n\x1a\n";

/// Width and height.
using PictureSize = std::array<std::size_t, 2>;

/// These read no more of a file than its header.
PictureSize png_size(ByteView file);
PictureSize jpeg_size(ByteView file);
PictureSize tiff_size(ByteView file);
PictureSize webp_size(ByteView file);
PictureSize bmp_size(ByteView file);
PictureSize gif_size(ByteView file);
PictureSize stb_size(ByteView file);

/// Consumes one PNG file and no more, checking each chunk.
Bytes take_png(Input& input);
Image decode_png(ByteView file, const DecodeOptions& options);
Image decode_jpeg(ByteView file, const DecodeOptions& options);
Image decode_tiff(ByteView file, const DecodeOptions& options);
Image decode_webp(ByteView file, const DecodeOptions& options);
Image decode_bmp(ByteView file, const DecodeOptions& options);
Image decode_tga(ByteView file, const DecodeOptions& options);
Image decode_gif(ByteView file, const DecodeOptions& options);
Image decode_hdr(ByteView file, const DecodeOptions& options);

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
void encode_pnm(const Image& image, const EncodeOptions& options, const ByteSink& sink);
void encode_bmp(const Image& image, const EncodeOptions& options, const ByteSink& sink);
void encode_tga(const Image& image, const EncodeOptions& options, const ByteSink& sink);
void encode_hdr(const Image& image, const EncodeOptions& options, const ByteSink& sink);
void encode_npy(const Image& image, const EncodeOptions& options, const ByteSink& sink);

}  // namespace gpuc
