#pragma once

#include "formats/image/codec.hpp"

namespace gpuc {

/// Decodes BMP, TGA, GIF or HDR through stb_image. Unlike stb, it refuses a file that is cut short.
/// With `drop_opaque_alpha`, an alpha channel that hides nothing is left out.
Image decode_with_stb(ByteView file, ImageFormat format, const DecodeOptions& options, bool drop_opaque_alpha = false);

}  // namespace gpuc
