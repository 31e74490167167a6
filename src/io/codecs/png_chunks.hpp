#pragma once

#include "io/codecs/image.hpp"

namespace gpuc {

struct PngChunkView {
  std::string_view type;
  ByteView data;
};

/// A file's chunks, up to its end or to the first of the type `last`. One that is cut short ends them too.
std::vector<PngChunkView> chunks_in_png(ByteView file, std::string_view last = "IEND");

void append_png_chunk(Bytes& file, std::string_view type, ByteView data);

/// All that comes before the pixels: the signature, the header, the metadata, and a palette unless that is empty.
Bytes png_preamble(const Metadata& metadata, const PixelLayout& layout,
                   std::span<const IndexedPixels::Colour> palette = {});

/// Of an index into a palette of that size: 1, 2, 4 or 8.
std::size_t png_index_bits(std::size_t colours);

}  // namespace gpuc
