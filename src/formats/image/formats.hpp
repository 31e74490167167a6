#pragma once

#include <array>

#include "base/names.hpp"
#include "formats/image/codec.hpp"

namespace gpuc {

/// The names are also the extensions.
constexpr std::array<Named<ImageFormat>, 20> image_formats{{
    {"png", ImageFormat::Png},   {"jpg", ImageFormat::Jpeg}, {"jpeg", ImageFormat::Jpeg}, {"jpe", ImageFormat::Jpeg},
    {"jfif", ImageFormat::Jpeg}, {"tif", ImageFormat::Tiff}, {"tiff", ImageFormat::Tiff}, {"webp", ImageFormat::WebP},
    {"pnm", ImageFormat::Pnm},   {"pbm", ImageFormat::Pbm},  {"pgm", ImageFormat::Pgm},   {"ppm", ImageFormat::Ppm},
    {"pam", ImageFormat::Pam},   {"bmp", ImageFormat::Bmp},  {"tga", ImageFormat::Tga},   {"gif", ImageFormat::Gif},
    {"hdr", ImageFormat::Hdr},   {"npy", ImageFormat::Npy},  {"raw", ImageFormat::Raw},   {"pfm", ImageFormat::Pfm},
}};

/// What a format can hold.
struct FormatTraits {
  std::string_view title;
  std::vector<std::size_t> channels;  ///< Rising. Empty if we cannot write it.
  std::vector<Depth> depths;          ///< Rising.
  std::size_t max_side;
  bool holds_metadata;  ///< And a profile.
  bool concatenates;    ///< Whether readers take several in a row for frames.
  void (*encode)(const Image&, const EncodeOptions&, const ByteSink&);
};

const FormatTraits& traits_of(ImageFormat format);

void require_sides_held_by(ImageFormat format, std::size_t width, std::size_t height);

/// The nearest layout that the format can hold: colour is kept before alpha. Throws if the picture is too large for it.
PixelLayout fit_layout(PixelLayout layout, ImageFormat format);

/// Writes it in `image.format`.
void encode_image(const Image& image, const EncodeOptions& options, const ByteSink& sink);

}  // namespace gpuc
