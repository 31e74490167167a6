#include "formats/image/formats.hpp"

#include <algorithm>
#include <map>

#include "base/fail.hpp"

namespace gpuc {
namespace {

void encode_raw(const Image& image, const EncodeOptions& /*options*/, const ByteSink& sink) {
  sink(image.pixels.bytes());
}

}  // namespace

const FormatTraits& traits_of(ImageFormat format) {
  using enum ImageFormat;
  using enum Depth;
  constexpr std::size_t any = max_picture_side;
  static const std::map<ImageFormat, FormatTraits> table{
      {Png, {"PNG", {1, 2, 3, 4}, {U8, U16}, any, true, true, encode_png}},
      {Jpeg, {"JPEG", {1, 3}, {U8}, 65500, true, true, encode_jpeg}},
      {Tiff, {"TIFF", {1, 2, 3, 4}, {U8, U16, F32}, any, true, false, encode_tiff}},
      {WebP, {"WebP", {3, 4}, {U8}, 16383, true, false, encode_webp}},
      {Pnm, {"PNM", {1, 3}, {U8, U16}, any, false, true, encode_pnm}},
      {Pbm, {"PBM", {1}, {U8}, any, false, true, encode_pnm}},
      {Pgm, {"PGM", {1}, {U8, U16}, any, false, true, encode_pnm}},
      {Ppm, {"PPM", {3}, {U8, U16}, any, false, true, encode_pnm}},
      {Pam, {"PAM", {1, 2, 3, 4}, {U8, U16}, any, false, true, encode_pnm}},
      {Pfm, {"PFM", {1, 3}, {F32}, any, false, true, encode_pnm}},
      {Bmp, {"BMP", {3, 4}, {U8}, any, false, false, encode_bmp}},
      {Tga, {"TGA", {1, 3, 4}, {U8}, 65535, false, false, encode_tga}},
      {Gif, {"GIF", {}, {}, 0, false, false, nullptr}},
      {Hdr, {"Radiance HDR", {3}, {F32}, any, false, false, encode_hdr}},
      {Npy, {".npy", {1, 2, 3, 4}, {U8, U16, F32}, any, false, true, encode_npy}},
      {Raw, {"raw video", {1, 2, 3, 4}, {U8, U16, F32}, any, false, true, encode_raw}},
  };
  return table.at(format);
}

void require_sides_held_by(ImageFormat format, std::size_t width, std::size_t height) {
  const FormatTraits& traits = traits_of(format);
  if (std::max(width, height) > traits.max_side)
    fail("the result is {}x{}, and {} holds at most {} pixels a side", width, height, traits.title, traits.max_side);
}

PixelLayout fit_layout(PixelLayout layout, ImageFormat format) {
  require_sides_held_by(format, layout.width, layout.height);
  const FormatTraits& traits = traits_of(format);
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
  traits_of(image.format).encode(image, options, sink);
}

}  // namespace gpuc
