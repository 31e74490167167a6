#include "formats/image/stb.hpp"

#include <algorithm>
#include <climits>

#include "base/fail.hpp"
#include "formats/image/formats.hpp"

#ifndef __clang_analyzer__
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#endif
#define STBI_ONLY_BMP
#define STBI_ONLY_GIF
#define STBI_ONLY_HDR
#define STBI_ONLY_TGA
#define STBI_NO_STDIO
#define STBI_FAILURE_USERMSG
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

namespace gpuc {
namespace {

constexpr std::size_t tga_descriptor = 17;
constexpr std::uint8_t tga_right_to_left = 0x10;
constexpr std::uint8_t tga_top_down = 0x20;

// stb reads zeros past the end, and some of its loops then never finish. This source notes the overrun and feeds it
// ones.
struct Source {
  ByteView file;
  std::size_t position = 0;
  const char* lookahead_buffer = nullptr;
  bool overran = false;

  int read(char* into, std::size_t wanted) {
    if (!lookahead_buffer) lookahead_buffer = into;
    const ByteView bytes = file.subspan(position, std::min(wanted, file.size() - position));
    std::ranges::copy(text_of(bytes), into);
    position += bytes.size();
    // Only a read ahead may come up short, and even that must bring something.
    if (bytes.size() == wanted || (into == lookahead_buffer && !bytes.empty())) return static_cast<int>(bytes.size());
    overran = true;
    std::fill(into + bytes.size(), into + wanted, 1);
    return static_cast<int>(wanted);
  }

  void skip(std::size_t count) { position = std::min(file.size(), position + count); }
};

constexpr stbi_io_callbacks callbacks{
    [](auto* source, char* into, int size) {
      return static_cast<Source*>(source)->read(into, static_cast<std::size_t>(size));
    },
    [](auto* source, int count) { static_cast<Source*>(source)->skip(static_cast<std::size_t>(count)); },
    [](auto* source) { return static_cast<Source*>(source)->overran ? 1 : 0; },
};

// At one bit each in BMP, in GIF's longest strings, and in the longest runs of the others.
std::size_t most_pixels_in_a_byte(ImageFormat format) {
  return format == ImageFormat::Bmp ? 8 : format == ImageFormat::Gif ? 4096 : 64;
}

void keep_colour_only(ByteView rgba, MutableBytes rgb) {
  for (std::size_t pixel = 0; pixel < rgb.size() / 3; ++pixel) std::copy_n(&rgba[pixel * 4], 3, &rgb[pixel * 3]);
}

bool is_opaque(ByteView rgba) {
  for (std::size_t i = 3; i < rgba.size(); i += 4) {
    if (rgba[i] != 0xff) return false;
  }
  return true;
}

void mirror(const Pixels& pixels) {
  const std::size_t size = pixels.layout.pixel_bytes();
  for (std::size_t y = 0; y < pixels.layout.height; ++y) {
    const MutableBytes row = pixels.row(y);
    std::ranges::reverse(row);
    for (std::size_t at = 0; at < row.size(); at += size) std::ranges::reverse(row.subspan(at, size));
  }
}

// stb would not notice a failed write, so it writes to memory.
template <class Write, class Sample>
Bytes encode_with_stb(const Write& write, const Image& image, const Sample* samples) {
  const PixelLayout& layout = image.pixels.layout;
  if (layout.bytes() > INT_MAX / 2) fail("the result is too large for {}", traits_of(image.format).title);
  Bytes file;
  stbi_write_func* collect = [](auto* into, auto* data, int size) {
    append(*static_cast<Bytes*>(into),
           ByteView(static_cast<const std::uint8_t*>(data), static_cast<std::size_t>(size)));
  };
  if (write(collect, &file, narrow<int>(layout.width), narrow<int>(layout.height), narrow<int>(layout.channels),
            samples) == 0) {
    fail("cannot write {}", traits_of(image.format).title);
  }
  return file;
}

}  // namespace

Image decode_with_stb(ByteView file, ImageFormat format, const DecodeOptions& options, bool drop_opaque_alpha) {
  const std::string_view title = traits_of(format).title;
  int width = 0;
  int height = 0;
  int channels = 0;
  if (stbi_info_from_memory(file.data(), narrow<int>(file.size()), &width, &height, &channels) == 0) {
    fail("damaged {}, or a kind that is not supported: its header cannot be read", title);
  }
  const auto across = narrow<std::size_t>(std::abs(std::int64_t{width}));
  const auto down = narrow<std::size_t>(std::abs(std::int64_t{height}));
  options.check_size(across, down);
  require_pixel_data(title, across, down, across * down / most_pixels_in_a_byte(format), file);

  Source source{file};
  const bool is_float = format == ImageFormat::Hdr;
  const std::unique_ptr<stbi_uc, decltype(&stbi_image_free)> decoded(
      is_float
          ? reinterpret_cast<stbi_uc*>(stbi_loadf_from_callbacks(&callbacks, &source, &width, &height, &channels, 0))
          : stbi_load_from_callbacks(&callbacks, &source, &width, &height, &channels, 0),
      stbi_image_free);
  if (source.overran) fail("damaged {}: the file is cut short", title);
  if (!decoded) fail("damaged {}: {}", title, stbi_failure_reason());

  PixelLayout layout{narrow<std::size_t>(width), narrow<std::size_t>(height), narrow<std::size_t>(channels),
                     is_float ? Depth::F32 : Depth::U8};
  const ByteView samples(decoded.get(), layout.bytes());
  const bool drop = drop_opaque_alpha && layout.channels == 4 && is_opaque(samples);
  if (drop) layout.channels = 3;
  Image image{.pixels = options.make_pixels(layout), .format = format};
  if (drop) {
    keep_colour_only(samples, image.pixels.bytes());
  } else {
    std::ranges::copy(samples, image.pixels.bytes().begin());
  }
  return image;
}

bool looks_like_tga(ByteView start) {
  if (start.size() < 18) return false;
  const int kind = start[2] & ~8;  // Less the bit for run-length coding.
  const int bits = start[16];
  const bool sized = (start[12] | start[13]) != 0 && (start[14] | start[15]) != 0;
  return start[1] == (kind == 1 ? 1 : 0) && kind >= 1 && kind <= 3 && sized &&
         (bits == 15 || (bits % 8 == 0 && bits >= 8 && bits <= 32));
}

Image decode_tga(ByteView file, const DecodeOptions& options) {
  Image image = decode_with_stb(file, ImageFormat::Tga, options);
  // stb heeds the order of the rows, but not that of the columns.
  if ((file[tga_descriptor] & tga_right_to_left) != 0) mirror(image.pixels);
  return image;
}

Image decode_hdr(ByteView file, const DecodeOptions& options) {
  return decode_with_stb(file, ImageFormat::Hdr, options);
}

void encode_bmp(const Image& image, const EncodeOptions& /*options*/, const ByteSink& sink) {
  sink(encode_with_stb(stbi_write_bmp_to_func, image, image.pixels.bytes().data()));
}

void encode_tga(const Image& image, const EncodeOptions& /*options*/, const ByteSink& sink) {
  // stb writes from the bottom up, which ImageMagick 6 shows upside down. So it gets the rows reversed, and the header
  // is told.
  Bytes reversed;
  reversed.reserve(image.pixels.layout.bytes());
  for (std::size_t y = image.pixels.layout.height; y-- > 0;) append(reversed, image.pixels.row(y));
  Bytes file = encode_with_stb(stbi_write_tga_to_func, image, reversed.data());
  file[tga_descriptor] |= tga_top_down;
  sink(file);
}

void encode_hdr(const Image& image, const EncodeOptions& /*options*/, const ByteSink& sink) {
  // The format has no negative numbers, infinity or NaN.
  constexpr float brightest = 1e38F;
  const std::span<const float> given = view_as<float>(image.pixels.bytes());
  std::vector<float> samples(given.size());
  std::ranges::transform(given, samples.begin(),
                         [&](float value) { return value > 0 ? std::min(value, brightest) : 0; });
  sink(encode_with_stb(stbi_write_hdr_to_func, image, samples.data()));
}

}  // namespace gpuc
