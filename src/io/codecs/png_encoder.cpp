#include <algorithm>

#include "base/byte_reader.hpp"
#include "base/parallel.hpp"
#include "io/codecs/deflate.hpp"
#include "io/codecs/png_metadata.hpp"
#include "io/codecs/png_strips.hpp"

// libpng compresses on one thread. Writing is simple enough to do here, in strips that compress side by side.

namespace gpuc {
namespace {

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

class PngEncoder final : public StripEncoder {
 public:
  PngEncoder(const Image& image, const PixelLayout& layout, const EncodeOptions& options, ByteSink sink)
      : layout_(layout),
        level_(options.compression),
        sink_(std::move(sink)),
        pending_(to_bytes(bytes_of(png_signature))) {
    append_chunk(pending_, "IHDR", header_of(layout, image.indexed != nullptr));
    for (const PngChunk& chunk : png_chunks_of(image.metadata)) append_chunk(pending_, chunk.type, chunk.data);
    if (image.indexed) append_palette(pending_, *image.indexed);
  }

  std::size_t strip_rows() const override { return png_strip_rows(layout_); }

  std::function<void()> encode(std::size_t top, ByteView above, ByteView rows) override {
    return [this, strip = compress_png_strip(layout_, top, above, rows, level_)] { write(strip); };
  }

  // The chunk is built around the strip, in its own buffer.
  void write(const PngStrip& strip) {
    const std::size_t rows = std::min(strip_rows(), layout_.height - rows_written_);
    const bool is_first = rows_written_ == 0;
    rows_written_ += rows;
    const bool is_last = rows_written_ == layout_.height;
    adler_ = combined_adler32(adler_, strip.adler, rows * (layout_.row_bytes() + 1));

    Bytes after;
    if (is_last) append_integer(after, adler_);
    const std::string_view start = is_first ? zlib_header : "";
    Bytes before;
    append_integer(before, narrow<std::uint32_t>(start.size() + strip.size + after.size()));
    append(before, "IDAT");
    append(before, start);
    const MutableBytes chunk = strip.buffer.bytes().subspan(PngStrip::room_before - before.size());
    const std::size_t end = before.size() + strip.size;
    std::ranges::copy(before, chunk.begin());
    append_integer(after, crc32_of(after, crc32_of(chunk.first(end).subspan(sizeof(std::uint32_t)))));
    std::ranges::copy(after, &chunk[end]);
    emit(chunk.first(end + after.size()));
    if (!is_last) return;
    append_chunk(pending_, "IEND", {});
    sink_(pending_);
  }

 private:
  // Small chunks are gathered, to save system calls.
  void emit(ByteView chunk) {
    if (pending_.size() + chunk.size() < 64 * kibibyte) return append(pending_, chunk);
    if (!pending_.empty()) sink_(std::exchange(pending_, {}));
    sink_(chunk);
  }

  PixelLayout layout_;
  int level_;
  ByteSink sink_;
  Bytes pending_;
  std::size_t rows_written_ = 0;
  std::uint32_t adler_ = 1;
};

}  // namespace

std::unique_ptr<StripEncoder> png_strip_encoder(const Image& image, const PixelLayout& layout,
                                                const EncodeOptions& options, ByteSink sink) {
  return std::make_unique<PngEncoder>(image, layout, options, std::move(sink));
}

void encode_png_from(std::span<const std::optional<PngStrip>> strips, const Image& image, const PixelLayout& layout,
                     const EncodeOptions& options, const ByteSink& sink) {
  const Array pixels = stored_pixels(image);
  PngEncoder encoder(image, layout, options, sink);
  const bool has_all = std::ranges::all_of(strips, [](const auto& strip) { return strip.has_value(); });
  parallel_in_order(strips.size(), has_all ? 1 : options.threads, [&](std::size_t i) -> std::function<void()> {
    if (strips[i]) return [&, i] { encoder.write(strips[i].value()); };
    const std::size_t top = i * encoder.strip_rows();
    const std::size_t rows = std::min(encoder.strip_rows(), layout.height - top);
    return encoder.encode(top, top == 0 ? ByteView() : pixels.row(top - 1),
                          pixels.bytes().subspan(top * layout.row_bytes(), rows * layout.row_bytes()));
  });
}

void encode_png(const Image& image, const EncodeOptions& options, const ByteSink& sink) {
  PixelLayout layout = image.layout();
  if (image.indexed) layout = {layout.width, layout.height, 1};
  const std::vector<std::optional<PngStrip>> none(ceil_div(layout.height, png_strip_rows(layout)));
  encode_png_from(none, image, layout, options, sink);
}

}  // namespace gpuc
