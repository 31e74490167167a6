#include "io/codecs/formats.hpp"

#include <algorithm>

#include "base/fail.hpp"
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

constexpr std::size_t any_side = max_picture_side;

std::vector<Codec> formats_with_metadata() {
  using enum ImageFormat;
  using enum Depth;
  return {
      {Png,
       "PNG",
       {1, 2, 3, 4},
       {U8, U16},
       any_side,
       true,
       true,
       encode_png,
       {sniff_png, decode_png, take_png},
       {describe_png, png_rows, png_strip_encoder},
       {png_frames, png_writer}},
      {Jpeg,
       "JPEG",
       {1, 3},
       {U8},
       65500,
       true,
       true,
       encode_jpeg,
       {sniff_jpeg, decode_jpeg},
       {describe_jpeg, jpeg_rows, jpeg_strip_encoder}},
      {Tiff,
       "TIFF",
       {1, 2, 3, 4},
       {U8, U16, F32},
       any_side,
       true,
       false,
       encode_tiff,
       {sniff_tiff, decode_tiff},
       {},
       {},
       true},
      {WebP,
       "WebP",
       {3, 4},
       {U8},
       16383,
       true,
       false,
       encode_webp,
       {sniff_webp, decode_webp},
       {},
       {webp_frames, webp_writer}},
      {Heif, "HEIC", {}, {}, 0, true, false, nullptr, {sniff_heif, decode_heif}, {}, {}, true},
      {Avif,
       "AVIF",
       {3, 4},
       {U8, U16},
       16384,
       true,
       false,
       encode_avif,
       {sniff_avif, decode_avif},
       {},
       {avif_frames, avif_writer}},
      {Jxl,
       "JPEG XL",
       {1, 2, 3, 4},
       {U8, U16, F32},
       any_side,
       true,
       false,
       encode_jxl,
       {sniff_jxl, decode_jxl},
       {},
       {jxl_frames}},
  };
}

std::vector<Codec> formats_without_metadata() {
  using enum ImageFormat;
  using enum Depth;
  return {
      {Pnm, "PNM", {1, 3}, {U8, U16}, any_side, false, true, encode_pnm, {.sniff = sniff_pnm, .read = read_pnm}},
      {Pbm, "PBM", {1}, {U8}, any_side, false, true, encode_pnm},
      {Pgm, "PGM", {1}, {U8, U16}, any_side, false, true, encode_pnm},
      {Ppm, "PPM", {3}, {U8, U16}, any_side, false, true, encode_pnm},
      {Pam, "PAM", {1, 2, 3, 4}, {U8, U16}, any_side, false, true, encode_pnm},
      {Pfm, "PFM", {1, 3}, {F32}, any_side, false, true, encode_pnm},
      {Bmp, "BMP", {3, 4}, {U8}, any_side, false, false, encode_bmp, {sniff_bmp, decode_bmp}},
      {Tga, "TGA", {1, 3, 4}, {U8}, 65535, false, false, encode_tga, {nullptr, decode_tga}},
      {Gif,
       "GIF",
       {3, 4},
       {U8},
       65535,
       false,
       false,
       encode_gif,
       {sniff_gif, decode_gif},
       {},
       {gif_frames, gif_writer}},
      {Hdr, "Radiance HDR", {3}, {F32}, any_side, false, false, encode_hdr, {sniff_hdr, decode_hdr}},
      {Npy,
       ".npy",
       {1, 2, 3, 4},
       {U8, U16, F32},
       any_side,
       false,
       true,
       encode_npy,
       {.sniff = sniff_npy, .read = read_npy_image}},
      {Y4m,
       "Y4M",
       {1, 3},
       {U8, U16},
       any_side,
       false,
       false,
       encode_y4m,
       {.sniff = sniff_y4m, .read = read_y4m},
       {},
       {nullptr, y4m_writer}},
      {Raw, "raw video", {1, 2, 3, 4}, {U8, U16, F32}, any_side, false, true, encode_raw},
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

ImageFormat usual_result_of(ImageFormat input) {
  return input == ImageFormat::Heif ? ImageFormat::Jpeg : input == ImageFormat::Gif ? ImageFormat::Png : input;
}

void require_sides_held_by(ImageFormat format, std::size_t width, std::size_t height) {
  const Codec& traits = codec_of(format);
  if (std::max(width, height) > traits.max_side)
    fail("the result is {}x{}, and {} holds at most {} pixels a side", width, height, traits.title, traits.max_side);
}

PixelLayout fit_layout(PixelLayout layout, ImageFormat format) {
  require_sides_held_by(format, layout.width, layout.height);
  const Codec& traits = codec_of(format);
  const auto depth = std::ranges::lower_bound(traits.depths, layout.depth);
  layout.depth = depth == traits.depths.end() ? traits.depths.back() : *depth;

  const std::size_t opaque = layout.has_colour() ? 3 : 1;
  for (const std::size_t channels : {layout.channels, layout.has_alpha() ? 4 : opaque, opaque, 4 - opaque}) {
    if (std::ranges::count(traits.channels, channels) == 0) continue;
    layout.channels = channels;
    break;
  }
  return layout;
}

void encode_image(const Image& image, const EncodeOptions& options, const ByteSink& sink) {
  codec_of(image.format).encode(image, options, sink);
}

}  // namespace gpuc
