#include <algorithm>

#include <webp/encode.h>
#include <webp/mux.h>

#include "base/fail.hpp"
#include "io/codecs/animation.hpp"
#include "io/metadata/iptc.hpp"

namespace gpuc {
namespace {

WebPConfig webp_config(const Image& image, const EncodeOptions& options) {
  constexpr int slowest_method = 6;
  WebPConfig config;
  if (WebPConfigInit(&config) == 0) fail("cannot write WebP: libwebp is of another version");
  config.lossless = options.is_lossless(image) ? 1 : 0;
  config.exact = config.lossless;
  if (config.lossless == 0)
    config.quality = static_cast<float>(options.quality.value_or(EncodeOptions::default_quality));
  if (options.effort) config.method = std::min(*options.effort, slowest_method);
  return config;
}

// libwebp's copy of some pixels.
struct WebpPicture : WebPPicture {
  WebpPicture(const Array& pixels, bool as_argb) : WebPPicture{} {
    const PixelLayout layout = layout_of(pixels);
    check(WebPPictureInit(this));
    use_argb = as_argb ? 1 : 0;
    width = narrow<int>(layout.width);
    height = narrow<int>(layout.height);
    const auto take_in = layout.has_alpha() ? WebPPictureImportRGBA : WebPPictureImportRGB;
    check(take_in(this, pixels.bytes().data(), narrow<int>(layout.row_bytes())));
  }
  WebpPicture(const WebpPicture&) = delete;
  WebpPicture& operator=(const WebpPicture&) = delete;
  ~WebpPicture() { WebPPictureFree(this); }

  void check(int succeeded) const {
    if (succeeded == 0) fail("cannot write WebP: libwebp reports error {}", static_cast<int>(error_code));
  }
};

void write_with_metadata(const WebPData& plain, const Metadata& metadata, const ByteSink& sink) {
  const Bytes exif = exif_with_iptc(metadata);
  const Owned<WebPMux> mux(WebPMuxCreate(&plain, 0), WebPMuxDelete);
  const auto attach = [&](const char* name, ByteView bytes) {
    const WebPData chunk{bytes.data(), bytes.size()};
    return bytes.empty() || WebPMuxSetChunk(mux.get(), name, &chunk, 0) == WEBP_MUX_OK;
  };
  WebPData whole{};
  const Owned<WebPData> cleanup(&whole, [](WebPData* data) { WebPDataClear(data); });
  if (!mux || !attach("ICCP", metadata.icc) || !attach("EXIF", exif) || !attach("XMP ", bytes_of(metadata.xmp)) ||
      WebPMuxAssemble(mux.get(), &whole) != WEBP_MUX_OK) {
    fail("cannot write WebP: its metadata could not be attached");
  }
  sink({whole.bytes, whole.size});
}

// The file starts with its length, so it is written at the end.
class WebpWriter final : public FrameWriter {
 public:
  WebpWriter(const EncodeOptions& options, ByteSink sink) : options_(options), sink_(std::move(sink)) {}

  void add(const Image& frame) override {
    const FrameTiming& timing = frame.timing.value();
    if (timing.index == 0) start(frame.layout(), timing);
    const WebPConfig config = webp_config(frame, options_);
    WebpPicture picture(frame.pixels, true);
    check(WebPAnimEncoderAdd(encoder_.get(), &picture, narrow<int>(elapsed_ms_), &config));
    constexpr std::size_t longest_delay = (1 << 24) - 1;
    elapsed_ms_ += delays_.next(timing.delay_ms, 0, longest_delay);
    if (!timing.is_last()) return;
    WebPData plain{};
    const Owned<WebPData> cleanup(&plain, [](WebPData* data) { WebPDataClear(data); });
    check(WebPAnimEncoderAdd(encoder_.get(), nullptr, narrow<int>(elapsed_ms_), nullptr));
    check(WebPAnimEncoderAssemble(encoder_.get(), &plain));
    write_with_metadata(plain, frame.metadata, sink_);
  }

 private:
  void start(const PixelLayout& layout, const FrameTiming& timing) {
    WebPAnimEncoderOptions settings;
    WebPAnimEncoderOptionsInit(&settings);
    settings.anim_params.bgcolor = 0;
    settings.anim_params.loop_count = narrow<int>(std::min<std::size_t>(timing.plays, UINT16_MAX));
    encoder_.reset(WebPAnimEncoderNew(narrow<int>(layout.width), narrow<int>(layout.height), &settings));
    if (!encoder_) throw std::bad_alloc();
  }

  void check(int succeeded) const {
    if (succeeded == 0) fail("cannot write WebP: {}", WebPAnimEncoderGetError(encoder_.get()));
  }

  EncodeOptions options_;
  ByteSink sink_;
  Owned<WebPAnimEncoder> encoder_{nullptr, WebPAnimEncoderDelete};
  DelayRounder delays_{1};
  std::size_t elapsed_ms_ = 0;
};

}  // namespace

void encode_webp(const Image& image, const EncodeOptions& options, const ByteSink& sink) {
  const WebPConfig config = webp_config(image, options);
  WebpPicture picture(image.pixels, config.lossless != 0);
  Bytes plain;
  picture.custom_ptr = &plain;
  picture.writer = [](const std::uint8_t* data, std::size_t size, const WebPPicture* self) {
    append(*static_cast<Bytes*>(self->custom_ptr), ByteView(data, size));
    return 1;
  };
  picture.check(WebPEncode(&config, &picture));
  write_with_metadata({plain.data(), plain.size()}, image.metadata, sink);
}

std::unique_ptr<FrameWriter> webp_writer(const EncodeOptions& options, ByteSink sink) {
  return std::make_unique<WebpWriter>(options, std::move(sink));
}

}  // namespace gpuc
