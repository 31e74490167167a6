#include "io/codecs/png_chunks.hpp"

#include "base/byte_reader.hpp"
#include "io/codecs/codec.hpp"
#include "io/codecs/deflate.hpp"
#include "io/codecs/png_metadata.hpp"

namespace gpuc {
namespace {

Bytes png_header_of(const PixelLayout& layout, std::size_t palette_size) {
  constexpr std::uint8_t indexed = 3;
  Bytes header;
  append_integer(header, narrow<std::uint32_t>(layout.width));
  append_integer(header, narrow<std::uint32_t>(layout.height));
  header.push_back(palette_size > 0 ? narrow<std::uint8_t>(png_index_bits(palette_size))
                                    : static_cast<std::uint8_t>(layout.depth));
  header.push_back(palette_size > 0 ? indexed : (layout.has_colour() ? 2 : 0) | (layout.has_alpha() ? 4 : 0));
  header.resize(header.size() + 3);  // Deflate, ordinary filters, no interlacing.
  return header;
}

void append_palette(Bytes& file, std::span<const IndexedPixels::Colour> palette) {
  Bytes colours;
  Bytes alphas;
  for (const IndexedPixels::Colour& colour : palette) {
    append(colours, ByteView(colour).first(3));
    alphas.push_back(colour[3]);
  }
  while (!alphas.empty() && alphas.back() == 0xff) alphas.pop_back();
  append_png_chunk(file, "PLTE", colours);
  if (!alphas.empty()) append_png_chunk(file, "tRNS", alphas);
}

}  // namespace

std::vector<PngChunkView> chunks_in_png(ByteView file, std::string_view last) {
  constexpr std::size_t framing = 12;
  std::vector<PngChunkView> chunks;
  ByteReader reader(file.subspan(std::min(file.size(), png_signature.size())));
  while (reader.remaining() >= framing && (chunks.empty() || chunks.back().type != last)) {
    const std::size_t room = reader.remaining() - framing;
    const std::size_t size = reader.read<std::uint32_t>();
    if (size > room) break;
    chunks.push_back({text_of(reader.take(4)), reader.take(size)});
    reader.take(4);
    if (chunks.back().type == "IEND") break;
  }
  return chunks;
}

void append_png_chunk(Bytes& file, std::string_view type, ByteView data) {
  append_integer(file, narrow<std::uint32_t>(data.size()));
  append(file, type);
  append(file, data);
  append_integer(file, crc32_of(data, crc32_of(bytes_of(type))));
}

Bytes png_preamble(const Metadata& metadata, const PixelLayout& layout,
                   std::span<const IndexedPixels::Colour> palette) {
  Bytes file = to_bytes(bytes_of(png_signature));
  append_png_chunk(file, "IHDR", png_header_of(layout, palette.size()));
  for (const PngChunk& chunk : png_chunks_of(metadata)) append_png_chunk(file, chunk.type, chunk.data);
  if (!palette.empty()) append_palette(file, palette);
  return file;
}

std::size_t png_index_bits(std::size_t colours) { return colours <= 2 ? 1 : colours <= 4 ? 2 : colours <= 16 ? 4 : 8; }

}  // namespace gpuc
