#include <algorithm>

#include "base/byte_reader.hpp"
#include "base/text.hpp"
#include "io/codecs/boxes.hpp"
#include "io/codecs/libavif.hpp"
#include "io/metadata/exif.hpp"
#include "io/metadata/iptc.hpp"

namespace gpuc {
namespace {

int avif_orientation(avifImage& coded) {
  using enum AvifTurn::Mirror;
  const unsigned quarters = (coded.transformFlags & AVIF_TRANSFORM_IROT) != 0 ? coded.irot.angle : 0;
  const bool is_mirrored = (coded.transformFlags & AVIF_TRANSFORM_IMIR) != 0;
  AvifTurn::Mirror mirror = None;
  if (is_mirrored) mirror = mirror_of(coded) == 0 ? TopToBottom : LeftToRight;
  // The two mirrors differ by half a turn.
  const auto is_it = [&](const AvifTurn& turn) {
    if (turn.mirror == mirror) return turn.quarters == quarters;
    return is_mirrored && turn.mirror != None && turn.quarters == (quarters + 2) % 4;
  };
  return narrow<int>(std::ranges::find_if(avif_turns, is_it) - avif_turns.begin()) + 1;
}

// An edit list that repeats fills the track's duration. Older versions of libavif do not read it.
std::size_t avif_plays(ByteView file) try {
  const std::vector<ByteView> lists = boxes_at(file, "moov/trak/edts/elst");
  const std::vector<ByteView> headers = boxes_at(file, "moov/trak/tkhd");
  if (lists.empty() || headers.empty()) return FrameTiming::for_ever;
  const auto duration_in = [](ByteView box, std::size_t short_at, std::size_t long_at) {
    ByteReader reader(box);
    const bool is_long = reader.read<std::uint8_t>() == 1;
    reader.seek(is_long ? long_at : short_at);
    return is_long ? reader.read<std::uint64_t>() : std::uint64_t{reader.read<std::uint32_t>()};
  };
  if ((ByteReader(lists[0]).read<std::uint32_t>() & 1) == 0) return 1;
  const std::uint64_t once = duration_in(lists[0], 8, 8);
  const std::uint64_t whole = duration_in(headers[0], 20, 28);
  return once == 0 || whole >= UINT32_MAX ? FrameTiming::for_ever : whole / once + (whole % once == 0 ? 0 : 1);
} catch (const Error&) {
  return FrameTiming::for_ever;
}

// From the time-to-sample box. libavif's own look-up takes linear time for each frame.
double shortest_avif_delay_ms(ByteView file, double tick_ms) {
  const std::vector<ByteView> tables = boxes_at(file, "moov/trak/mdia/minf/stbl/stts");
  if (tables.empty()) return 0;
  ByteReader reader(tables[0]);
  reader.take(4);  // Version and flags.
  double shortest = 0;
  for (auto runs = reader.read<std::uint32_t>(); runs > 0; --runs) {
    reader.take(4);  // How many frames have this delay.
    shortest = shorter_delay(shortest, tick_ms * reader.read<std::uint32_t>());
  }
  return shortest;
}

// From RGB, whose three colours are the same.
Array as_grey(const Array& colours, const DecodeOptions& options) {
  PixelLayout layout = layout_of(colours);
  layout.channels -= 2;
  Array grey = options.make_pixels(layout);
  const std::size_t kept = layout.pixel_bytes();
  const std::size_t skipped = 2 * layout.sample_bytes();
  const ByteView from = colours.bytes();
  const MutableBytes into = grey.bytes();
  for (std::size_t i = 0; i < layout.width * layout.height; ++i)
    std::copy_n(&from[i * (skipped + kept) + skipped], kept, &into[i * kept]);
  return grey;
}

class AvifReader final : public FrameReader {
 public:
  AvifReader(ByteView file, DecodeOptions options)
      : file_(file), options_(std::move(options)), decoder_(AVIF(DecoderCreate)(), AVIF(DecoderDestroy)) {
    if (!options_.header_only) check_boxes(file, "AVIF", common_);
    decoder_->maxThreads = narrow<int>(options_.threads);
    decoder_->strictFlags = AVIF_STRICT_DISABLED;  // As browsers, which take the files of early encoders.
    check(AVIF(DecoderSetIOMemory)(decoder_.get(), file.data(), file.size()));
    check(AVIF(DecoderParse)(decoder_.get()));
    options_.check_size(decoder_->image->width, decoder_->image->height);
    if (count() > 1 && decoder_->timescale > 0)
      shortest_delay_ms_ = shortest_avif_delay_ms(file, 1000 / static_cast<double>(decoder_->timescale));
  }

  std::size_t count() const override { return narrow<std::size_t>(decoder_->imageCount); }

  Image next() override {
    if (!options_.header_only) check(AVIF(DecoderNextImage)(decoder_.get()));
    Image image = description();
    const Region shown = clean_aperture();
    const bool is_grey = decoder_->image->yuvFormat == AVIF_PIXEL_FORMAT_YUV400;
    const PixelLayout layout{shown.width, shown.height, (is_grey ? 1U : 3U) + (decoder_->alphaPresent != 0 ? 1U : 0U),
                             decoder_->image->depth > 8 ? Depth::U16 : Depth::U8};
    image.pixels = options_.header_only ? options_.make_pixels(layout) : converted(layout, shown);
    if (count() > 1)
      image.timing = {taken_++, count(), avif_plays(file_), 1000 * decoder_->imageTiming.duration, shortest_delay_ms_};
    return image;
  }

 private:
  void check(avifResult result) const {
    if (result == AVIF_RESULT_OK) return;
    const std::string_view detail = decoder_->diag.error;
    fail("damaged AVIF: {}{}{}", lower_case(AVIF(ResultToString)(result)), detail.empty() ? "" : ": ", trim(detail));
  }

  Image description() const {
    avifImage& coded = *decoder_->image;
    Image image = common_;
    image.lossless = coded.matrixCoefficients == AVIF_MATRIX_COEFFICIENTS_IDENTITY;
    if (coded.yuvFormat == AVIF_PIXEL_FORMAT_YUV444 && !image.lossless) image.subsampling = Subsampling::Full;
    if (coded.yuvFormat == AVIF_PIXEL_FORMAT_YUV422) image.subsampling = Subsampling::Halved;
    if (coded.depth > 8) image.maximum = (1U << coded.depth) - 1;
    image.metadata = {.icc = to_bytes({coded.icc.data, coded.icc.size}),
                      .exif = without_exif_prefix({coded.exif.data, coded.exif.size}),
                      .xmp = std::string(text_of(ByteView(coded.xmp.data, coded.xmp.size))),
                      .orientation = avif_orientation(coded)};
    take_iptc_from_exif(image.metadata);
    declare_nclx(coded.colorPrimaries, coded.transferCharacteristics, file_, image.metadata);
    return image;
  }

  // An aperture that is not a rectangle of whole pixels is ignored, as libavif's own tool ignores it.
  Region clean_aperture() const {
    const avifImage& coded = *decoder_->image;
    avifCropRect crop{};
    avifDiagnostics ignored{};
    const bool is_cropped = (coded.transformFlags & AVIF_TRANSFORM_CLAP) != 0 &&
                            AVIF(CropRectConvertCleanApertureBox)(&crop, &coded.clap, coded.width, coded.height,
                                                                  AVIF_PIXEL_FORMAT_YUV444, &ignored) != 0;
    return is_cropped ? Region{crop.x, crop.y, crop.width, crop.height} : Region{0, 0, coded.width, coded.height};
  }

  Array converted(const PixelLayout& layout, const Region& shown) const {
    const avifImage& coded = *decoder_->image;
    Array pixels = options_.make_pixels({coded.width, coded.height, layout.has_alpha() ? 4U : 3U, layout.depth});
    avifRGBImage view = avif_view_of(pixels, coded);
    check(AVIF(ImageYUVToRGB)(&coded, &view));
    if (shown.width < coded.width || shown.height < coded.height) pixels = copy_of_region(pixels, shown);
    return layout.has_colour() ? pixels : as_grey(pixels, options_);
  }

  ByteView file_;
  DecodeOptions options_;
  Owned<avifDecoder> decoder_;
  Image common_{.format = ImageFormat::Avif};
  double shortest_delay_ms_ = 0;
  std::size_t taken_ = 0;
};

}  // namespace

Image decode_avif(ByteView file, const DecodeOptions& options) { return as_still(AvifReader(file, options).next()); }

std::unique_ptr<FrameReader> avif_frames(ByteView file, const DecodeOptions& options) {
  if (boxes_at(file, "moov").empty()) return nullptr;
  auto reader = std::make_unique<AvifReader>(file, options);
  return reader->count() > 1 ? std::move(reader) : nullptr;
}

}  // namespace gpuc
