#include "io/codecs/formats.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "io/codecs/boxes.hpp"
#include "io/codecs/y4m.hpp"
#include "io/codecs/yuv.hpp"
#include "io/npy.hpp"

namespace gpuc {
namespace {

void encode_raw(const Image& image, const EncodeOptions& options, const ByteSink& sink) {
  sink((image.yuv ? planes_of(image, options.threads) : image.pixels).bytes());
}

using namespace std::string_view_literals;

bool starts_with_any(ByteView start, std::initializer_list<std::string_view> signatures) {
  return std::ranges::any_of(signatures, [&](std::string_view signature) { return starts_with(start, signature); });
}

// A damaged signature still gets PNG's own error.
bool sniff_png(ByteView start) {
  return start.size() >= 4 && (start[0] == 0x89 || starts_with(start.subspan(1), "PNG"));
}
bool sniff_jpeg(ByteView start) { return starts_with(start, "\xff\xd8\xff"); }
bool sniff_tiff(ByteView start) { return starts_with_any(start, {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv}); }
bool sniff_webp(ByteView start) { return starts_with(start, "RIFF"); }
bool sniff_bmp(ByteView start) { return starts_with(start, "BM"); }
bool sniff_gif(ByteView start) { return starts_with(start, "GIF8"); }
bool sniff_heif(ByteView start) { return has_brand(start, "heic heix heim heis hevc hevx mif1 mif2 msf1"); }
bool sniff_avif(ByteView start) { return has_brand(start, "avif avis"); }
bool sniff_jxl(ByteView start) { return starts_with_any(start, {"\xff\x0a", "\0\0\0\x0cJXL "sv}); }
bool sniff_hdr(ByteView start) { return starts_with_any(start, {"#?RADIANCE", "#?RGBE"}); }
bool sniff_y4m(ByteView start) { return starts_with(start, y4m_signature); }
bool sniff_npy(ByteView start) { return starts_with(start, npy_magic); }
bool sniff_pnm(ByteView start) {
  return start.size() >= 2 && start[0] == 'P' &&
         "1234567Ff"sv.find(static_cast<char>(start[1])) != std::string_view::npos;
}

std::vector<Codec> formats_with_metadata() {
  using enum ImageFormat;
  using enum Depth;
  return {
      {.format = Png,
       .title = "PNG",
       .channels = {1, 2, 3, 4},
       .depths = {U8, U16},
       .holds_metadata = true,
       .concatenates = true,
       .encode = encode_png,
       .decoder = {sniff_png, decode_png, take_png},
       .strips = {describe_png, png_rows, png_strip_encoder},
       .animation = {png_frames, png_writer}},
      {.format = Jpeg,
       .title = "JPEG",
       .channels = {1, 3},
       .depths = {U8},
       .max_side = 65500,
       .holds_metadata = true,
       .concatenates = true,
       .encode = encode_jpeg,
       .decoder = {sniff_jpeg, decode_jpeg},
       .strips = {describe_jpeg, jpeg_rows, jpeg_strip_encoder}},
      {.format = Tiff,
       .title = "TIFF",
       .channels = {1, 2, 3, 4},
       .depths = {U8, U16, F32},
       .holds_metadata = true,
       .encode = encode_tiff,
       .decoder = {sniff_tiff, decode_tiff},
       .has_pages = true},
      {.format = WebP,
       .title = "WebP",
       .channels = {3, 4},
       .depths = {U8},
       .max_side = 16383,
       .holds_metadata = true,
       .encode = encode_webp,
       .decoder = {sniff_webp, decode_webp},
       .animation = {webp_frames, webp_writer}},
      {.format = Heif,
       .title = "HEIC",
       .max_side = 0,
       .holds_metadata = true,
       .decoder = {sniff_heif, decode_heif},
       .has_pages = true},
      {.format = Avif,
       .title = "AVIF",
       .channels = {3, 4},
       .depths = {U8, U16},
       .max_side = 16384,
       .holds_metadata = true,
       .encode = encode_avif,
       .decoder = {sniff_avif, decode_avif},
       .animation = {avif_frames, avif_writer}},
      {.format = Jxl,
       .title = "JPEG XL",
       .channels = {1, 2, 3, 4},
       .depths = {U8, U16, F32},
       .holds_metadata = true,
       .encode = encode_jxl,
       .decoder = {sniff_jxl, decode_jxl},
       .animation = {jxl_frames}},
  };
}

std::vector<Codec> formats_without_metadata() {
  using enum ImageFormat;
  using enum Depth;
  return {
      {.format = Pnm,
       .title = "PNM",
       .channels = {1, 3},
       .depths = {U8, U16},
       .concatenates = true,
       .encode = encode_pnm,
       .decoder = {.sniff = sniff_pnm, .read = read_pnm}},
      {.format = Pbm, .title = "PBM", .channels = {1}, .depths = {U8}, .concatenates = true, .encode = encode_pnm},
      {.format = Pgm, .title = "PGM", .channels = {1}, .depths = {U8, U16}, .concatenates = true, .encode = encode_pnm},
      {.format = Ppm, .title = "PPM", .channels = {3}, .depths = {U8, U16}, .concatenates = true, .encode = encode_pnm},
      {.format = Pam,
       .title = "PAM",
       .channels = {1, 2, 3, 4},
       .depths = {U8, U16},
       .concatenates = true,
       .encode = encode_pnm},
      {.format = Pfm, .title = "PFM", .channels = {1, 3}, .depths = {F32}, .concatenates = true, .encode = encode_pnm},
      {.format = Bmp,
       .title = "BMP",
       .channels = {3, 4},
       .depths = {U8},
       .encode = encode_bmp,
       .decoder = {sniff_bmp, decode_bmp}},
      {.format = Tga,
       .title = "TGA",
       .channels = {1, 3, 4},
       .depths = {U8},
       .max_side = 65535,
       .encode = encode_tga,
       .decoder = {nullptr, decode_tga}},
      {.format = Gif,
       .title = "GIF",
       .channels = {3, 4},
       .depths = {U8},
       .max_side = 65535,
       .encode = encode_gif,
       .decoder = {sniff_gif, decode_gif},
       .animation = {gif_frames, gif_writer}},
      {.format = Hdr,
       .title = "Radiance HDR",
       .channels = {3},
       .depths = {F32},
       .encode = encode_hdr,
       .decoder = {sniff_hdr, decode_hdr}},
      {.format = Npy,
       .title = ".npy",
       .channels = {1, 2, 3, 4},
       .depths = {U8, U16, F32},
       .concatenates = true,
       .encode = encode_npy,
       .decoder = {.sniff = sniff_npy, .read = read_npy_image}},
      {.format = Y4m,
       .title = "Y4M",
       .channels = {1, 3},
       .depths = {U8, U16},
       .encode = encode_y4m,
       .decoder = {.sniff = sniff_y4m, .read = read_y4m},
       .animation = {nullptr, y4m_writer},
       .is_video = true},
      {.format = Raw,
       .title = "raw video",
       .channels = {1, 2, 3, 4},
       .depths = {U8, U16, F32},
       .concatenates = true,
       .encode = encode_raw},
  };
}

const std::vector<Codec>& codecs() {
  static const std::vector<Codec> table = [] {
    std::vector<Codec> all = formats_with_metadata();
    std::ranges::move(formats_without_metadata(), std::back_inserter(all));
    return all;
  }();
  return table;
}

}  // namespace

const Codec* sniff_codec(ByteView start) {
  const auto matches = [&](const Codec& codec) { return codec.decoder.sniff && codec.decoder.sniff(start); };
  const auto found = std::ranges::find_if(codecs(), matches);
  return found == codecs().end() ? nullptr : &*found;
}

const Codec& codec_of(ImageFormat format) { return *std::ranges::find(codecs(), format, &Codec::format); }

std::string titles_of_readable_formats() {
  std::vector<std::string> titles;
  for (const Codec& codec : codecs()) {
    if (codec.decoder.decode || codec.decoder.read) titles.emplace_back(codec.title);
  }
  return join(titles, ", ");
}

std::string names_of_writable_formats() {
  std::vector<std::string> names;
  for (const Codec& codec : codecs()) {
    if (codec.encode) names.emplace_back(name_in(image_formats, codec.format));
  }
  return join(names, ", ");
}

ImageFormat usual_result_of(ImageFormat input) {
  if (input == ImageFormat::Heif) return ImageFormat::Jpeg;
  return input == ImageFormat::Gif ? ImageFormat::Png : input;
}

void require_sides_held_by(ImageFormat format, std::size_t width, std::size_t height) {
  const Codec& codec = codec_of(format);
  if (std::max(width, height) > codec.max_side)
    fail("the result is {}x{}, and {} holds at most {} pixels a side", width, height, codec.title, codec.max_side);
}

PixelLayout fit_layout(PixelLayout layout, ImageFormat format) {
  require_sides_held_by(format, layout.width, layout.height);
  const Codec& codec = codec_of(format);
  const auto depth = std::ranges::lower_bound(codec.depths, layout.depth);
  layout.depth = depth == codec.depths.end() ? codec.depths.back() : *depth;

  const std::size_t opaque = layout.has_colour() ? 3 : 1;
  const std::size_t other_opaque = layout.has_colour() ? 1 : 3;
  const std::array best_first{layout.channels, layout.has_alpha() ? 4 : opaque, opaque, other_opaque};
  for (const std::size_t channels : best_first) {
    if (std::ranges::count(codec.channels, channels) == 0) continue;
    layout.channels = channels;
    break;
  }
  return layout;
}

void encode_image(const Image& image, const EncodeOptions& options, const ByteSink& sink) {
  codec_of(image.format).encode(image, options, sink);
}

}  // namespace gpuc
