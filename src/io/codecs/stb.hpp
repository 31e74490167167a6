#pragma once

#include "io/codecs/codec.hpp"

namespace gpuc {

/// Decodes TGA or HDR through stb_image. Unlike stb, it refuses a file that is cut short.
Image decode_with_stb(ByteView file, ImageFormat format, const DecodeOptions& options);

/// Files as stb writes them. The second has `samples` in place of the picture's own.
Bytes bmp_from_stb(const Image& image);
Bytes tga_from_stb(const Image& image, ByteView samples);

}  // namespace gpuc
