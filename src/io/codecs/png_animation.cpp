// Animated PNG. Each frame is a PNG's pixel data by itself, with the header and the palette of the whole.

#include <algorithm>

#include "base/byte_reader.hpp"
#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "io/codecs/alpha.hpp"
#include "io/codecs/animation.hpp"
#include "io/codecs/deflate.hpp"
#include "io/codecs/png_chunks.hpp"
#include "io/codecs/png_strips.hpp"

namespace gpuc {
namespace {

constexpr std::size_t sequence_number_bytes = 4;

struct PngFrame {
  explicit PngFrame(ByteView control) {
    ByteReader reader(control);
    reader.take(sequence_number_bytes);
    for (std::size_t* field : {&region.width, &region.height, &region.left, &region.top})
      *field = reader.read<std::uint32_t>();
    const double numerator = reader.read<std::uint16_t>();
    const double denominator = reader.read<std::uint16_t>();
    delay_ms = 1000 * numerator / (denominator == 0 ? 100 : denominator);
    const auto dispose = reader.read<std::uint8_t>();
    disposal = dispose == 0   ? Canvas::Disposal::Keep
               : dispose == 1 ? Canvas::Disposal::Clear
                              : Canvas::Disposal::Restore;
    blend = reader.read<std::uint8_t>() == 0 ? Canvas::Blend::Replace : Canvas::Blend::Over;
  }

  Region region;
  double delay_ms;
  Canvas::Disposal disposal;
  Canvas::Blend blend;
  std::vector<ByteView> data;
};

Array with_opaque_alpha(const Array& pixels) {
  PixelLayout layout = layout_of(pixels);
  if (layout.has_alpha()) return pixels;
  const std::size_t given = layout.pixel_bytes();
  ++layout.channels;
  Array result = make_pixels(layout);
  const MutableBytes into = result.bytes();
  const ByteView from = pixels.bytes();
  std::ranges::fill(into, 0xff);
  for (std::size_t i = 0; i < layout.width * layout.height; ++i)
    std::copy_n(&from[i * given], given, &into[i * layout.pixel_bytes()]);
  return result;
}

class PngFrames final : public FrameReader {
 public:
  PngFrames(ByteView file, DecodeOptions options) : options_(std::move(options)) {
    common_ = describe_animated_png(file, options_.max_pixels);
    std::size_t declared = 0;
    bool has_poster = false;
    for (const auto& [type, data] : chunks_in_png(file)) {
      ByteReader reader(data);
      if (type == "IHDR") header_ = data;
      if (type == "PLTE" || type == "tRNS") append_png_chunk(palette_, type, data);
      if (type == "acTL") {
        declared = reader.read<std::uint32_t>();
        plays_ = reader.read<std::uint32_t>();
      }
      if (type == "fcTL") {
        frames_.emplace_back(data);
        shortest_delay_ms_ = shorter_delay(shortest_delay_ms_, frames_.back().delay_ms);
      }
      has_poster |= type == "IDAT" && frames_.empty();
      if (type == "fdAT") reader.take(sequence_number_bytes);
      if ((type == "IDAT" || type == "fdAT") && !frames_.empty()) frames_.back().data.push_back(reader.rest());
    }
    if (has_poster) common_.omissions.emplace_back("its still picture, for viewers that show no animation");
    if (frames_.size() < declared) fail("damaged PNG: it has {} of its {} frames", frames_.size(), declared);
  }

  std::size_t count() const override { return frames_.size(); }

  Image next() override {
    const PngFrame& frame = frames_.at(taken_);
    PixelLayout layout = common_.layout();
    const auto [left, top, width, height] = frame.region;
    if (left + width > layout.width || top + height > layout.height)
      fail("damaged PNG: a frame lies outside the picture");
    const Array patch = with_opaque_alpha(decode_png(as_file(frame), {.max_pixels = options_.max_pixels}).pixels);
    const bool has_alpha = layout.has_alpha() || shows_background();
    layout.channels = layout_of(patch).channels;
    if (!canvas_) canvas_.emplace(layout);
    canvas_->draw(patch, left, top, frame.blend, frame.disposal);
    Image image = common_;
    image.pixels = canvas_->snapshot(has_alpha, options_);
    image.timing = {taken_++, count(), plays_, frame.delay_ms, shortest_delay_ms_};
    return image;
  }

 private:
  // Whether the transparent canvas can show through, even if every frame is opaque.
  bool shows_background() const {
    const PngFrame& first = frames_[0];
    return first.region.width < common_.layout().width || first.region.height < common_.layout().height ||
           first.disposal == Canvas::Disposal::Restore ||
           std::ranges::count(frames_, Canvas::Disposal::Clear, &PngFrame::disposal) > 0;
  }

  Bytes as_file(const PngFrame& frame) const {
    Bytes header;
    append_integer(header, narrow<std::uint32_t>(frame.region.width));
    append_integer(header, narrow<std::uint32_t>(frame.region.height));
    append(header, header_.subspan(header.size()));
    Bytes file = to_bytes(bytes_of(png_signature));
    append_png_chunk(file, "IHDR", header);
    append(file, palette_);
    for (const ByteView data : frame.data) append_png_chunk(file, "IDAT", data);
    append_png_chunk(file, "IEND", {});
    return file;
  }

  DecodeOptions options_;
  Image common_;
  ByteView header_;
  Bytes palette_;
  std::vector<PngFrame> frames_;
  std::size_t plays_ = FrameTiming::for_ever;
  double shortest_delay_ms_ = 0;
  std::optional<Canvas> canvas_;
  std::size_t taken_ = 0;
};

// Each frame replaces only the region that has changed.
class PngWriter final : public FrameWriter {
 public:
  PngWriter(const EncodeOptions& options, ByteSink sink) : options_(options), sink_(std::move(sink)) {}

  void add(const Image& frame) override {
    const FrameTiming& timing = frame.timing.value();
    const PixelLayout layout = frame.layout();
    Bytes chunks = timing.index == 0 ? start(frame) : Bytes();
    const Region region = last_ ? changed_region(*last_, frame.pixels) : Region{0, 0, layout.width, layout.height};
    append_png_chunk(chunks, "fcTL", control_of(region, timing.delay_ms));
    Bytes data;
    if (last_) append_integer(data, sequence_++);
    append_compressed(data, copy_of_region(frame.pixels, region));
    append_png_chunk(chunks, last_ ? "fdAT" : "IDAT", data);
    if (timing.is_last()) append_png_chunk(chunks, "IEND", {});
    sink_(chunks);
    // A copy, since the frame may be in memory that is shared with many others.
    last_ = copy_of_region(frame.pixels, {0, 0, layout.width, layout.height});
  }

 private:
  Bytes start(const Image& first) const {
    if (options_.colours) fail("an animated PNG is written without a palette; use GIF for --colors, or --frame 1");
    Bytes control;
    append_integer(control, narrow<std::uint32_t>(first.timing.value().count));
    append_integer(control, static_cast<std::uint32_t>(std::min<std::size_t>(first.timing.value().plays, INT32_MAX)));
    Bytes chunks = png_preamble(first.metadata, first.layout());
    append_png_chunk(chunks, "acTL", control);
    return chunks;
  }

  Bytes control_of(const Region& region, double delay_ms) {
    Bytes control;
    append_integer(control, sequence_++);
    for (const std::size_t field : {region.width, region.height, region.left, region.top})
      append_integer(control, narrow<std::uint32_t>(field));
    const std::size_t milliseconds = delays_.next(delay_ms, 0, std::size_t{1000} * UINT16_MAX);
    const std::size_t unit = milliseconds > UINT16_MAX ? 1000 : 1;
    append_integer(control, narrow<std::uint16_t>(milliseconds / unit));
    append_integer(control, narrow<std::uint16_t>(1000 / unit));
    control.resize(control.size() + 2);  // It is kept, and replaces what is under it.
    return control;
  }

  void append_compressed(Bytes& data, const Array& pixels) const {
    const PixelLayout layout = layout_of(pixels);
    const std::size_t strip_rows = png_strip_rows(layout);
    std::uint32_t adler = 1;
    append(data, zlib_header);
    parallel_in_order(
        ceil_div(layout.height, strip_rows), options_.threads, [&](std::size_t i) -> std::function<void()> {
          const std::size_t top = i * strip_rows;
          const std::size_t rows = std::min(strip_rows, layout.height - top);
          const ByteView bytes = pixels.bytes().subspan(top * layout.row_bytes(), rows * layout.row_bytes());
          const ByteView above = top == 0 ? ByteView() : pixels.row(top - 1);
          return [&, rows, strip = compress_png_strip(layout, top, above, bytes, options_.compression)] {
            append(data, strip.buffer.bytes().subspan(PngStrip::room_before, strip.size));
            adler = combined_adler32(adler, strip.adler, rows * (layout.row_bytes() + 1));
          };
        });
    append_integer(data, adler);
  }

  EncodeOptions options_;
  ByteSink sink_;
  DelayRounder delays_{1};
  std::uint32_t sequence_ = 0;
  std::optional<Array> last_;
};

}  // namespace

std::unique_ptr<FrameReader> png_frames(ByteView file, const DecodeOptions& options) {
  if (std::ranges::count(chunks_in_png(file, "IDAT"), "acTL", &PngChunkView::type) == 0) return nullptr;
  auto reader = std::make_unique<PngFrames>(file, options);
  return reader->count() > 1 ? std::move(reader) : nullptr;
}

std::unique_ptr<FrameWriter> png_writer(const EncodeOptions& options, ByteSink sink) {
  return std::make_unique<PngWriter>(options, std::move(sink));
}

}  // namespace gpuc
