#include <algorithm>
#include <atomic>

#include "base/byte_reader.hpp"
#include "base/parallel.hpp"
#include "io/codecs/deflate.hpp"
#include "io/codecs/palette.hpp"
#include "io/codecs/png_chunks.hpp"
#include "io/codecs/png_strips.hpp"

// libpng compresses on one thread. Writing is simple enough to do here, in strips that compress side by side.

namespace gpuc {
namespace {

// Rows of indices, as the file packs them.
Array packed_indices(const IndexedPixels& indexed) {
  const std::size_t bits = png_index_bits(indexed.palette.size());
  const std::size_t width = indexed.indices.shape()[1];
  Array packed = make_pixels({ceil_div(width * bits, 8), indexed.indices.shape()[0], 1});
  std::ranges::fill(packed.bytes(), 0);
  for (std::size_t y = 0; y < packed.shape()[0]; ++y) {
    const ByteView from = indexed.indices.row(y);
    const MutableBytes row = packed.row(y);
    for (std::size_t x = 0; x < width; ++x)
      row[x * bits / 8] |= static_cast<std::uint8_t>(from[x] << (8 - bits - x * bits % 8));
  }
  return packed;
}

class PngEncoder final : public StripEncoder {
 public:
  // `layout` is that of the stored rows.
  PngEncoder(Bytes preamble, const PixelLayout& layout, int level, ByteSink sink,
             PngContent content = PngContent::Samples)
      : layout_(layout), level_(level), content_(content), sink_(std::move(sink)), pending_(std::move(preamble)) {}

  std::size_t strip_rows() const override { return png_strip_rows(layout_); }

  std::function<void()> encode(std::size_t top, ByteView above, ByteView rows) override {
    return [this, strip = compress_png_strip(layout_, top, above, rows, level_, content_)] { write(strip); };
  }

  // Writes every strip, compressing from `pixels` those that `strips` lacks. If it has them all, `pixels` may be empty.
  void write_all(std::span<const std::optional<PngStrip>> strips, const Array& pixels, std::size_t threads) {
    const auto is_given = [&](std::size_t i) { return i < strips.size() && strips[i].has_value(); };
    const bool has_all = !strips.empty() && std::ranges::all_of(strips, &std::optional<PngStrip>::has_value);
    parallel_in_order(ceil_div(layout_.height, strip_rows()), has_all ? 1 : threads,
                      [&](std::size_t i) -> std::function<void()> {
                        if (is_given(i)) return [&, i] { write(strips[i].value()); };
                        const std::size_t top = i * strip_rows();
                        const std::size_t rows = std::min(strip_rows(), layout_.height - top);
                        return encode(top, top == 0 ? ByteView() : pixels.row(top - 1),
                                      pixels.bytes().subspan(top * layout_.row_bytes(), rows * layout_.row_bytes()));
                      });
  }

 private:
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
    append_png_chunk(pending_, "IEND", {});
    sink_(pending_);
  }

  // Small chunks are gathered, to save system calls.
  void emit(ByteView chunk) {
    if (pending_.size() + chunk.size() < 64 * kibibyte) return append(pending_, chunk);
    if (!pending_.empty()) sink_(std::exchange(pending_, {}));
    sink_(chunk);
  }

  PixelLayout layout_;
  int level_;
  PngContent content_;
  ByteSink sink_;
  Bytes pending_;
  std::size_t rows_written_ = 0;
  std::uint32_t adler_ = 1;
};

void encode_indexed_png(const IndexedPixels& indexed, const Metadata& metadata, const EncodeOptions& options,
                        const ByteSink& sink) {
  const PixelLayout layout{indexed.indices.shape()[1], indexed.indices.shape()[0], 1};
  const Array packed = packed_indices(indexed);
  PngEncoder(png_preamble(metadata, layout, indexed.palette), layout_of(packed), options.compression, sink,
             PngContent::Indices)
      .write_all({}, packed, options.threads);
}

// In a very small picture, the palette would take more than the indices save.
std::size_t most_colours_worth_a_palette(const PixelLayout& layout) {
  return std::min(max_palette_size, layout.width * layout.height / 4);
}

// Keeps the strips as indices for as long as their colours fit in a palette. If they do to the end, the file gets one.
class PaletteFinder final : public StripEncoder {
 public:
  PaletteFinder(const Image& image, const PixelLayout& layout, const EncodeOptions& options, const ByteSink& sink)
      : metadata_(image.metadata),
        layout_(layout),
        options_(options),
        sink_(sink),
        plain_(png_preamble(metadata_, layout), layout, options.compression, sink),
        colours_(most_colours_worth_a_palette(layout)) {}

  std::size_t strip_rows() const override { return plain_.strip_rows(); }

  std::function<void()> encode(std::size_t top, ByteView above, ByteView rows) override {
    if (has_many_colours_ || !ColourIndex(max_palette_size).add(rows, layout_.channels)) {
      has_many_colours_ = true;
      return [this, write = plain_.encode(top, above, rows)] {
        write_held_strips();
        write();
      };
    }
    return [this, top, above, rows] {
      if (hold(top, rows)) return;
      has_many_colours_ = true;
      write_held_strips();
      plain_.encode(top, above, rows)();
    };
  }

 private:
  bool hold(std::size_t top, ByteView rows) {
    if (has_given_up_) return false;
    if (!indices_) indices_.emplace(DType::U8, Shape{layout_.height, layout_.width});
    if (!colours_.add(rows, layout_.channels, indices_->bytes().subspan(top * layout_.width))) return false;
    held_rows_ += rows.size() / layout_.row_bytes();
    if (held_rows_ == layout_.height) encode_indexed_png(colours_.sorted(*indices_), metadata_, options_, sink_);
    return true;
  }

  void write_held_strips() {
    has_given_up_ = true;
    for (std::size_t top = 0; top < held_rows_; top += strip_rows()) {
      const std::size_t first = top == 0 ? 0 : top - 1;
      Array indices(DType::U8, {top + strip_rows() - first, layout_.width});
      indices_.value().read(first * layout_.width, indices.bytes());
      const Array pixels = IndexedPixels{indices, colours_.colours()}.expand(layout_.channels, {});
      plain_.encode(top, top == 0 ? ByteView() : pixels.row(0),
                    pixels.bytes().last(strip_rows() * layout_.row_bytes()))();
    }
    held_rows_ = 0;
    indices_.reset();
  }

  Metadata metadata_;
  PixelLayout layout_;
  EncodeOptions options_;
  ByteSink sink_;
  PngEncoder plain_;
  std::atomic<bool> has_many_colours_ = false;
  // These belong to the steps that write.
  ColourIndex colours_;
  std::optional<Array> indices_;
  std::size_t held_rows_ = 0;
  bool has_given_up_ = false;
};

}  // namespace

bool may_find_palette(const PixelLayout& layout, const EncodeOptions& options) {
  return options.finds_palette && layout.has_colour() && layout.depth == Depth::U8;
}

std::unique_ptr<StripEncoder> png_strip_encoder(const Image& image, const PixelLayout& layout,
                                                const EncodeOptions& options, ByteSink sink) {
  if (may_find_palette(layout, options)) return std::make_unique<PaletteFinder>(image, layout, options, sink);
  return std::make_unique<PngEncoder>(png_preamble(image.metadata, layout), layout, options.compression,
                                      std::move(sink));
}

void encode_png_from(std::span<const std::optional<PngStrip>> strips, const Image& image, const PixelLayout& layout,
                     const EncodeOptions& options, const ByteSink& sink) {
  if (may_find_palette(layout, options) && image.pixels.size_bytes() > 0) {
    if (const std::optional<IndexedPixels> exact = exact_palette(image.pixels, most_colours_worth_a_palette(layout)))
      return encode_indexed_png(*exact, image.metadata, options, sink);
  }
  PngEncoder(png_preamble(image.metadata, layout), layout, options.compression, sink)
      .write_all(strips, image.pixels, options.threads);
}

void encode_png(const Image& image, const EncodeOptions& options, const ByteSink& sink) {
  if (options.colours)
    return encode_indexed_png(reduce_colours(image.pixels, *options.colours, options.dither), image.metadata, options,
                              sink);
  if (!image.indexed) return encode_png_from({}, image, image.layout(), options, sink);
  // A damaged file may have indices past its palette, which show as black.
  IndexedPixels indexed = *image.indexed;
  const std::size_t used = std::ranges::max(indexed.indices.values<std::uint8_t>()) + 1U;
  indexed.palette.resize(std::max(used, indexed.palette.size()), {0, 0, 0, 0xff});
  encode_indexed_png(indexed, image.metadata, options, sink);
}

}  // namespace gpuc
