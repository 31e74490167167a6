#include "io/codecs/stb.hpp"

#include <algorithm>
#include <climits>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "io/codecs/formats.hpp"

#ifndef __clang_analyzer__
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#endif
#define STBI_ONLY_HDR
#define STBI_ONLY_TGA
#define STBI_NO_STDIO
#define STBI_FAILURE_USERMSG
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

namespace gpuc {
namespace {

// stb reads zeros past the end of a file, and some of its loops then never finish. This source gives it ones instead,
// and records the overrun.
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

// stb would not notice a failed write, so it writes to memory.
template <class Write, class Sample>
Bytes encode_with_stb(const Write& write, const Image& image, const Sample* samples) {
  const PixelLayout& layout = image.layout();
  if (layout.bytes() > INT_MAX / 2) fail("the result is too large for {}", codec_of(image.format).title);
  Bytes file;
  stbi_write_func* collect = [](auto* into, auto* data, int size) {
    append(*static_cast<Bytes*>(into),
           ByteView(static_cast<const std::uint8_t*>(data), static_cast<std::size_t>(size)));
  };
  if (write(collect, &file, narrow<int>(layout.width), narrow<int>(layout.height), narrow<int>(layout.channels),
            samples) == 0) {
    fail("cannot write {}", codec_of(image.format).title);
  }
  return file;
}

}  // namespace

Image decode_with_stb(ByteView file, ImageFormat format, const DecodeOptions& options) {
  const std::string_view title = codec_of(format).title;
  int width = 0;
  int height = 0;
  int channels = 0;
  if (stbi_info_from_memory(file.data(), narrow<int>(file.size()), &width, &height, &channels) == 0) {
    fail("damaged {}, or a kind that is not supported: its header cannot be read", title);
  }
  const auto across = narrow<std::size_t>(std::abs(std::int64_t{width}));
  const auto down = narrow<std::size_t>(std::abs(std::int64_t{height}));
  options.check_size(across, down);
  constexpr std::size_t most_pixels_in_a_byte = 64;  // In the longest runs.
  require_pixel_data(title, across, down, across * down / most_pixels_in_a_byte, file);

  const bool is_float = format == ImageFormat::Hdr;
  const Depth depth = is_float ? Depth::F32 : Depth::U8;
  if (options.header_only)
    return {.pixels = options.make_pixels({across, down, narrow<std::size_t>(channels), depth}), .format = format};

  Source source{file};
  const std::unique_ptr<stbi_uc, decltype(&stbi_image_free)> decoded(
      is_float
          ? reinterpret_cast<stbi_uc*>(stbi_loadf_from_callbacks(&callbacks, &source, &width, &height, &channels, 0))
          : stbi_load_from_callbacks(&callbacks, &source, &width, &height, &channels, 0),
      stbi_image_free);
  if (source.overran) fail("damaged {}: the file is cut short", title);
  if (!decoded) fail("damaged {}: {}", title, stbi_failure_reason());

  const PixelLayout layout{narrow<std::size_t>(width), narrow<std::size_t>(height), narrow<std::size_t>(channels),
                           depth};
  Image image{.pixels = options.make_pixels(layout), .format = format};
  std::copy_n(decoded.get(), layout.bytes(), image.pixels.bytes().begin());
  return image;
}

Bytes bmp_from_stb(const Image& image) {
  return encode_with_stb(stbi_write_bmp_to_func, image, image.pixels.bytes().data());
}

Bytes tga_from_stb(const Image& image, ByteView samples) {
  return encode_with_stb(stbi_write_tga_to_func, image, samples.data());
}

Image decode_hdr(ByteView file, const DecodeOptions& options) {
  Image image = decode_with_stb(file, ImageFormat::Hdr, options);
  constexpr std::string_view key = "PRIMARIES=";
  const std::string_view text = text_of(file);
  for (const std::string_view line : split(text.substr(0, text.find("\n\n")), '\n')) {
    if (!line.starts_with(key)) continue;
    std::vector<double> numbers;
    for (const std::string_view word : split(line.substr(key.size()), ' ')) {
      if (const std::optional<double> number = parse_number(word)) numbers.push_back(*number);
    }
    if (const std::optional<Primaries> primaries = Primaries::from(numbers)) image.metadata.colorimetry = {*primaries};
  }
  return image;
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
