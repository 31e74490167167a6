#include <algorithm>
#include <cstdlib>

#include "base/byte_reader.hpp"
#include "io/byte_order.hpp"
#include "io/codecs/codec.hpp"
#include "io/codecs/deflate.hpp"
#include "io/codecs/png_metadata.hpp"

// libpng compresses on one thread. Writing is simple enough to do here, in strips that compress side by side.

namespace gpuc {
namespace {

constexpr std::size_t strip_bytes = 256 * kibibyte;

enum class Filter : std::uint8_t { None = 0, Sub = 1, Up = 2, Average = 3, Paeth = 4 };

int paeth(int left, int up, int corner) {
  const int to_left = std::abs(up - corner);
  const int to_up = std::abs(left - corner);
  const int to_corner = std::abs(left + up - 2 * corner);
  const int nearer_above = to_up <= to_corner ? up : corner;
  return to_left <= std::min(to_up, to_corner) ? left : nearer_above;
}

template <class Predict>
void subtract(ByteView row, ByteView above, std::size_t step, MutableBytes out, const Predict& predict) {
  for (std::size_t i = 0; i < step; ++i) out[i] = static_cast<std::uint8_t>(row[i] - predict(0, above[i], 0));
  for (std::size_t i = step; i < row.size(); ++i) {
    out[i] = static_cast<std::uint8_t>(row[i] - predict(row[i - step], above[i], above[i - step]));
  }
}

void apply(Filter filter, ByteView row, ByteView above, std::size_t step, MutableBytes out) {
  switch (filter) {
    case Filter::None:
      return subtract(row, above, step, out, [](int, int, int) { return 0; });
    case Filter::Sub:
      return subtract(row, above, step, out, [](int left, int, int) { return left; });
    case Filter::Up:
      return subtract(row, above, step, out, [](int, int up, int) { return up; });
    case Filter::Average:
      return subtract(row, above, step, out, [](int left, int up, int) { return (left + up) / 2; });
    case Filter::Paeth:
      return subtract(row, above, step, out, [](int left, int up, int corner) { return paeth(left, up, corner); });
  }
}

// The usual guess at what compresses best: the least sum of magnitudes.
Filter best_filter(ByteView row, ByteView above, std::size_t step, MutableBytes scratch) {
  std::pair best{SIZE_MAX, Filter::None};
  for (const Filter filter : {Filter::None, Filter::Sub, Filter::Up, Filter::Average, Filter::Paeth}) {
    apply(filter, row, above, step, scratch);
    std::size_t cost = 0;
    for (const std::uint8_t residual : scratch) cost += std::min(residual, static_cast<std::uint8_t>(-residual));
    best = std::min(best, {cost, filter});
  }
  return best.second;
}

// Filters work on each byte of a sample apart from the other, so the bytes can be put in PNG's order afterwards.
Bytes filter_strip(const Array& pixels, std::size_t top, std::size_t bottom, int level) {
  const PixelLayout& layout = layout_of(pixels);
  const Bytes blank(top == 0 ? layout.row_bytes() : 0);
  Bytes strip((bottom - top) * (layout.row_bytes() + 1));
  for (std::size_t y = top; y < bottom; ++y) {
    const ByteView above = y == 0 ? ByteView(blank) : pixels.row(y - 1);
    const MutableBytes line = MutableBytes(strip).subspan((y - top) * (layout.row_bytes() + 1), layout.row_bytes() + 1);
    Filter filter = level == 0 ? Filter::None : Filter::Up;
    if (level > 1) filter = best_filter(pixels.row(y), above, layout.pixel_bytes(), line.subspan(1));
    line[0] = static_cast<std::uint8_t>(filter);
    apply(filter, pixels.row(y), above, layout.pixel_bytes(), line.subspan(1));
    swap_if_little_endian(line.subspan(1), layout.sample_bytes());
  }
  return strip;
}

void append_chunk(Bytes& file, std::string_view type, ByteView data) {
  append_integer(file, narrow<std::uint32_t>(data.size()));
  append(file, type);
  append(file, data);
  append_integer(file, crc32_of(data, crc32_of(bytes_of(type))));
}

Bytes header_of(const PixelLayout& layout, bool has_palette) {
  Bytes header;
  append_integer(header, narrow<std::uint32_t>(layout.width));
  append_integer(header, narrow<std::uint32_t>(layout.height));
  header.push_back(static_cast<std::uint8_t>(layout.depth));
  header.push_back(has_palette ? 3 : (layout.has_colour() ? 2 : 0) | (layout.has_alpha() ? 4 : 0));
  header.resize(header.size() + 3);  // Deflate, ordinary filters, no interlacing.
  return header;
}

void append_palette(Bytes& file, const IndexedPixels& indexed) {
  Bytes colours;
  Bytes alphas;
  for (const IndexedPixels::Colour& colour : indexed.palette) {
    append(colours, ByteView(colour).first(3));
    alphas.push_back(colour[3]);
  }
  while (!alphas.empty() && alphas.back() == 0xff) alphas.pop_back();
  append_chunk(file, "PLTE", colours);
  if (!alphas.empty()) append_chunk(file, "tRNS", alphas);
}

Array stored_pixels(const Image& image) {
  if (!image.indexed) return image.pixels;
  Array indices = make_pixels({image.layout().width, image.layout().height, 1});
  std::ranges::copy(image.indexed->indices.values<std::uint8_t>(), indices.bytes().begin());
  return indices;
}

}  // namespace

void encode_png(const Image& image, const EncodeOptions& options, const ByteSink& sink) {
  const Array pixels = stored_pixels(image);
  const PixelLayout& layout = layout_of(pixels);
  const std::size_t rows = ceil_div(strip_bytes, layout.row_bytes());
  const std::vector<Bytes> strips =
      zlib_compress_parts(ceil_div(layout.height, rows), options.compression, options.threads, [&](std::size_t i) {
        return filter_strip(pixels, i * rows, std::min(layout.height, (i + 1) * rows), options.compression);
      });

  Bytes pending = to_bytes(bytes_of(png_signature));
  append_chunk(pending, "IHDR", header_of(layout, image.indexed != nullptr));
  for (const PngChunk& chunk : png_chunks_of(image.metadata)) append_chunk(pending, chunk.type, chunk.data);
  if (image.indexed) append_palette(pending, *image.indexed);
  for (const Bytes& strip : strips) {
    append_chunk(pending, "IDAT", strip);
    if (&strip == &strips.back()) append_chunk(pending, "IEND", {});
    sink(pending);
    pending.clear();
  }
}

}  // namespace gpuc
