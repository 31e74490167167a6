#include <algorithm>

#include "base/text.hpp"
#include "io/codecs/libavif.hpp"
#include "io/metadata/edit.hpp"
#include "io/metadata/iptc.hpp"

namespace gpuc {
namespace {

constexpr int default_avif_quality = 60;
constexpr int default_avif_effort = 3;

// Whether every sample is one of so many bits that was stretched to 16. Writers stretch in ways that differ by a level.
bool holds_only(std::span<const std::uint16_t> samples, unsigned bits) {
  const unsigned maximum = (1U << bits) - 1;
  return std::ranges::all_of(samples, [&](unsigned sample) {
    const unsigned stretched = ((sample * maximum + 0x7fff) / 0xffff * 0xffff + maximum / 2) / maximum;
    return stretched + 1 >= sample && stretched <= sample + 1;
  });
}

// Every browser that shows AVIF takes 10 bits.
unsigned avif_bits(const Image& image, const EncodeOptions& options) {
  if (image.layout().depth == Depth::U8) return 8;
  const std::span samples = image.pixels.values<std::uint16_t>();
  if (!options.is_lossless(image) || holds_only(samples, 10)) return 10;
  // Without --lossless, the picture came from lossless AVIF, and so had no more than 12.
  if (!options.lossless || holds_only(samples, 12)) return 12;
  fail("AVIF holds at most 12 bits, so it would not be lossless; write jxl or png, or give --quality or --depth 8");
}

avifPixelFormat avif_sampling(const Image& image, const EncodeOptions& options, bool lossless) {
  const Subsampling usual = image.subsampling.value_or(Subsampling::Quartered);
  const Subsampling subsampling = lossless ? Subsampling::Full : options.subsampling.value_or(usual);
  if (subsampling == Subsampling::Full) return AVIF_PIXEL_FORMAT_YUV444;
  return subsampling == Subsampling::Halved ? AVIF_PIXEL_FORMAT_YUV422 : AVIF_PIXEL_FORMAT_YUV420;
}

// From version 1 on, libavif's setters give a result.
template <class Setter>
void attach(Setter set, avifImage& coded, ByteView data) {
  if constexpr (std::is_void_v<decltype(set(&coded, data.data(), data.size()))>) {
    set(&coded, data.data(), data.size());
  } else if (set(&coded, data.data(), data.size()) != AVIF_RESULT_OK) {
    fail("cannot write AVIF: libavif refuses its metadata");
  }
}

void describe_avif_colour(const Image& image, bool lossless, avifImage& coded) {
  const Metadata& metadata = image.metadata;
  coded.yuvRange = AVIF_RANGE_FULL;
  coded.matrixCoefficients = lossless ? AVIF_MATRIX_COEFFICIENTS_IDENTITY : AVIF_MATRIX_COEFFICIENTS_BT601;
  if (image.colour.hdr && metadata.cicp) {
    coded.colorPrimaries = metadata.cicp->primaries_code;
    coded.transferCharacteristics = metadata.cicp->transfer_code;
#if AVIF_VERSION_MAJOR >= 1
    coded.clli.maxCLL = static_cast<std::uint16_t>(metadata.peak_nits.value_or(0));
#endif
  } else if (metadata.icc.empty()) {
    coded.colorPrimaries = Cicp::bt709;
    coded.transferCharacteristics = Cicp::srgb;
  } else {
    attach(AVIF(ImageSetProfileICC), coded, metadata.icc);
  }
}

void describe_avif_metadata(const Metadata& metadata, avifImage& coded) {
  const Bytes exif = exif_with_iptc(metadata);
  const ByteView xmp = bytes_of(metadata.xmp);
  if (!exif.empty()) attach(AVIF(ImageSetMetadataExif), coded, exif);
  if (!xmp.empty()) attach(AVIF(ImageSetMetadataXMP), coded, xmp);
  const AvifTurn turn = avif_turns.at(narrow<std::size_t>(orientation_of(metadata) - 1));
  coded.transformFlags = AVIF_TRANSFORM_NONE;
  if (turn.quarters != 0) coded.transformFlags |= AVIF_TRANSFORM_IROT;
  if (turn.mirror != AvifTurn::Mirror::None) coded.transformFlags |= AVIF_TRANSFORM_IMIR;
  coded.irot.angle = turn.quarters;
  mirror_of(coded) = turn.mirror == AvifTurn::Mirror::LeftToRight ? 1 : 0;
}

// A still picture is its only frame. The container's index comes first, so the file is written at the end.
class AvifWriter final : public FrameWriter {
 public:
  AvifWriter(const EncodeOptions& options, ByteSink sink)
      : options_(options), sink_(std::move(sink)), encoder_(AVIF(EncoderCreate)(), AVIF(EncoderDestroy)) {}

  void add(const Image& frame) override {
    const FrameTiming timing = frame.timing.value_or(FrameTiming());
    if (timing.index == 0) configure(frame, timing);
    const PixelLayout layout = frame.layout();
    const Owned<avifImage> coded(
        AVIF(ImageCreate)(narrow<std::uint32_t>(layout.width), narrow<std::uint32_t>(layout.height), bits_,
                          avif_sampling(frame, options_, lossless_)),
        AVIF(ImageDestroy));
    describe_avif_colour(frame, lossless_, *coded);
    describe_avif_metadata(frame.metadata, *coded);
    const avifRGBImage view = avif_view_of(frame.pixels, *coded);
    check(AVIF(ImageRGBToYUV)(coded.get(), &view));
    check(AVIF(EncoderAddImage)(encoder_.get(), coded.get(), delays_.next(timing.delay_ms, 1, UINT32_MAX),
                                frame.timing ? AVIF_ADD_IMAGE_FLAG_NONE : AVIF_ADD_IMAGE_FLAG_SINGLE));
    if (!timing.is_last()) return;
    avifRWData file{};
    const Owned<avifRWData> owned(&file, AVIF(RWDataFree));
    check(AVIF(EncoderFinish)(encoder_.get(), &file));
    sink_({file.data, file.size});
  }

 private:
  void check(avifResult result) const {
    if (result != AVIF_RESULT_OK)
      fail("cannot write AVIF: {} {}", lower_case(AVIF(ResultToString)(result)), trim(encoder_->diag.error));
  }

  void configure(const Image& first, [[maybe_unused]] const FrameTiming& timing) {
    lossless_ = options_.is_lossless(first);
    bits_ = avif_bits(first, options_);
    const int quality = lossless_ ? 100 : options_.quality.value_or(default_avif_quality);
    // libaom gives the same bytes for any number of threads from two up.
    encoder_->maxThreads = narrow<int>(std::clamp<std::size_t>(options_.threads, 2, 64));
    encoder_->speed = 9 - options_.effort.value_or(default_avif_effort);
    encoder_->timescale = 1000;
#if AVIF_VERSION_MAJOR >= 1
    encoder_->quality = quality;
    encoder_->qualityAlpha = AVIF_QUALITY_LOSSLESS;
    encoder_->repetitionCount = narrow<int>(std::min<std::size_t>(timing.plays, INT32_MAX)) - 1;
#else
    // The same scale as later versions have.
    encoder_->minQuantizer = encoder_->maxQuantizer = ((100 - quality) * AVIF_QUANTIZER_WORST_QUALITY + 50) / 100;
    encoder_->minQuantizerAlpha = encoder_->maxQuantizerAlpha = AVIF_QUANTIZER_LOSSLESS;
#endif
  }

  EncodeOptions options_;
  ByteSink sink_;
  Owned<avifEncoder> encoder_;
  DelayRounder delays_{1};
  bool lossless_ = false;
  unsigned bits_ = 8;
};

}  // namespace

bool avif_holds_loop_count() { return AVIF_VERSION_MAJOR >= 1; }

void encode_avif(const Image& image, const EncodeOptions& options, const ByteSink& sink) {
  AvifWriter(options, sink).add(image);
}

std::unique_ptr<FrameWriter> avif_writer(const EncodeOptions& options, ByteSink sink) {
  return std::make_unique<AvifWriter>(options, std::move(sink));
}

}  // namespace gpuc
