#pragma once

#include <optional>

#include "io/codecs/image.hpp"

// libpng and zlib as references, for the tests and the fuzz targets.

namespace gpuc::test {

/// The stored values, in the host's byte order. Nothing if libpng has an error or a warning about the pixels.
std::optional<Bytes> libpng_values(ByteView file);

/// The same from PngRows, asked for so many rows at a time. Nothing if that declines.
std::optional<Bytes> our_png_values(ByteView file, const PixelLayout& layout, std::size_t rows_at_once = 1,
                                    std::size_t threads = 1);

/// A file with right chunk checksums around any stream, which is cut into IDAT chunks of that size.
Bytes png_around(const PixelLayout& layout, ByteView stream, std::size_t chunk_bytes = 8192);

Bytes zlib_stream(ByteView bytes, int level = 6);

}  // namespace gpuc::test
