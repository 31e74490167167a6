#include <algorithm>

#include <cgif.h>

#include "base/late_function.hpp"
#include "io/codecs/animation.hpp"
#include "io/codecs/palette.hpp"

#define CGIF_CALL(name) GPUC_LATE(libcgif, cgif_##name)

namespace gpuc {
namespace {

constexpr LateLibrary libcgif{"libcgif.so.0", "writing GIF needs cgif; install the package libcgif0, or cgif"};

// RGBA in which each pixel is opaque, or else all zeros.
Array with_binary_alpha(const Array& pixels) {
  const PixelLayout layout = layout_of(pixels);
  Array result = make_pixels({layout.width, layout.height, 4});
  const ByteView from = pixels.bytes();
  const std::span colours = mutable_view_as<IndexedPixels::Colour>(result.bytes());
  for (std::size_t i = 0; i < colours.size(); ++i) {
    const ByteView pixel = from.subspan(i * layout.channels, layout.channels);
    const bool is_shown = !layout.has_alpha() || pixel[3] >= 0x80;
    colours[i] = is_shown ? IndexedPixels::Colour{pixel[0], pixel[1], pixel[2], 0xff} : IndexedPixels::Colour{};
  }
  return result;
}

// A still picture is its only frame. Each frame has a palette of its own.
class GifWriter final : public FrameWriter {
 public:
  GifWriter(const EncodeOptions& options, ByteSink sink) : options_(options), sink_(std::move(sink)) {}

  void add(const Image& frame) override {
    const FrameTiming timing = frame.timing.value_or(FrameTiming());
    const Array pixels = with_binary_alpha(frame.pixels);
    const auto is_clear = [](const IndexedPixels::Colour& colour) { return colour[3] == 0; };
    const bool has_holes = std::ranges::any_of(view_as<IndexedPixels::Colour>(pixels.bytes()), is_clear);
    if (timing.index == 0) start(frame.layout(), timing, has_holes);
    const bool adds_to_last = last_ && !has_holes;
    const IndexedPixels indexed = adds_to_last ? changes_to(pixels) : reduced(pixels);
    // cgif clears the frame before one that has holes, and that frame itself stays.
    last_ = pixels;

    Bytes palette;
    for (const IndexedPixels::Colour& colour : indexed.palette) append(palette, ByteView(colour).first(3));
    CGIF_FrameConfig config{};
    config.pLocalPalette = palette.data();
    config.numLocalPaletteEntries = narrow<std::uint16_t>(indexed.palette.size());
    config.pImageData = indexed.indices.bytes().data();
    config.attrFlags = CGIF_FRAME_ATTR_USE_LOCAL_TABLE;
    config.delay =
        narrow<std::uint16_t>(frame.timing ? delays_.next(timing.delay_ms, least_gif_delay_ms / 10, UINT16_MAX) : 0);
    if (const auto clear = std::ranges::find_if(indexed.palette, is_clear); clear != indexed.palette.end()) {
      config.transIndex = narrow<std::uint8_t>(clear - indexed.palette.begin());
      config.attrFlags |= has_holes ? CGIF_FRAME_ATTR_HAS_ALPHA : CGIF_FRAME_ATTR_HAS_SET_TRANS;
    }
    check(CGIF_CALL(addframe)(gif_.get(), &config));
    if (timing.is_last()) check(CGIF_CALL(close)(gif_.release()));
    if (!written_.empty()) sink_(std::exchange(written_, {}));
  }

 private:
  static void check(int result) {
    if (result != CGIF_OK) fail("cannot write GIF: cgif reports error {}", result);
  }

  void start(const PixelLayout& layout, const FrameTiming& timing, bool has_holes) {
    CGIF_Config config{};
    config.width = narrow<std::uint16_t>(layout.width);
    config.height = narrow<std::uint16_t>(layout.height);
    config.attrFlags = CGIF_ATTR_NO_GLOBAL_TABLE;
    // cgif marks a frame's transparent colour only in an animation.
    if (timing.count > 1 || has_holes) config.attrFlags |= CGIF_ATTR_IS_ANIMATED;
    if (timing.count == 1 || timing.plays == 1) config.attrFlags |= CGIF_ATTR_NO_LOOP;
    if (timing.plays > 1) config.numLoops = narrow<std::uint16_t>(std::min<std::size_t>(timing.plays - 1, UINT16_MAX));
    config.pContext = &written_;
    config.pWriteFn = [](auto* written, const std::uint8_t* data, std::size_t size) {
      append(*static_cast<Bytes*>(written), ByteView(data, size));
      return 0;
    };
    gif_.reset(CGIF_CALL(newgif)(&config));
    if (!gif_) check(CGIF_ERROR);
  }

  IndexedPixels reduced(const Array& pixels) const {
    return reduce_colours(pixels, options_.colours.value_or(max_palette_size), options_.dither);
  }

  // What has not changed is transparent. That is smaller, and dithering does not flicker there.
  IndexedPixels changes_to(const Array& pixels) const {
    const Array changes = make_pixels(layout_of(pixels));
    using Word = std::uint32_t;
    std::ranges::transform(view_as<Word>(pixels.bytes()), view_as<Word>(last_.value().bytes()),
                           mutable_view_as<Word>(changes.bytes()).begin(),
                           [](Word now, Word before) { return now == before ? 0 : now; });
    // Transparency takes an entry, which a frame whose colours just fit cannot spare.
    const std::size_t most = options_.colours.value_or(max_palette_size);
    if (std::optional<IndexedPixels> exact = exact_palette(changes, most)) return *std::move(exact);
    if (std::optional<IndexedPixels> exact = exact_palette(pixels, most)) return *std::move(exact);
    return reduced(changes);
  }

  EncodeOptions options_;
  ByteSink sink_;
  Bytes written_;
  Owned<CGIF> gif_{nullptr, [](CGIF* gif) { CGIF_CALL(close)(gif); }};
  DelayRounder delays_{10};
  std::optional<Array> last_;
};

}  // namespace

void encode_gif(const Image& image, const EncodeOptions& options, const ByteSink& sink) {
  GifWriter(options, sink).add(image);
}

std::unique_ptr<FrameWriter> gif_writer(const EncodeOptions& options, ByteSink sink) {
  return std::make_unique<GifWriter>(options, std::move(sink));
}

}  // namespace gpuc
