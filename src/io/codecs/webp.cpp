#include <algorithm>

#include <webp/decode.h>
#include <webp/demux.h>
#include <webp/encode.h>
#include <webp/mux.h>

#include "base/byte_reader.hpp"
#include "base/fail.hpp"
#include "io/codecs/codec.hpp"
#include "io/metadata/exif.hpp"

// WebP has no chunk for IPTC, so that travels in the EXIF tag that TIFF uses for it.

namespace gpuc {
namespace {

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

Bytes chunk_of(const WebPDemuxer& demuxer, const char* name) {
  WebPChunkIterator chunk;
  if (WebPDemuxGetChunk(&demuxer, name, 1, &chunk) == 0) return {};
  Bytes data = to_bytes({chunk.chunk.bytes, chunk.chunk.size});
  WebPDemuxReleaseChunkIterator(&chunk);
  return data;
}

Metadata read_metadata(const WebPDemuxer& demuxer) {
  Metadata metadata{.icc = chunk_of(demuxer, "ICCP"),
                    .exif = without_exif_prefix(chunk_of(demuxer, "EXIF")),
                    .xmp = std::string(text_of(chunk_of(demuxer, "XMP ")))};
  if (std::optional<Exif> exif = Exif::parse(metadata.exif); exif && exif->main.contains(exif_tag::iptc)) {
    metadata.iptc = exif->main.extract(exif_tag::iptc).mapped().value;
    metadata.exif = exif->serialise();
  }
  return metadata;
}

Bytes exif_with_iptc(const Metadata& metadata) {
  if (metadata.iptc.empty()) return metadata.exif;
  Exif exif = Exif::parse(metadata.exif).value_or(Exif());
  exif.main[exif_tag::iptc] = Exif::Field::of_bytes(metadata.iptc);
  return exif.serialise();
}

void decode_first_frame(const WebPData& data, const Array& pixels) {
  const Owned<WebPAnimDecoder> decoder(WebPAnimDecoderNew(&data, nullptr), WebPAnimDecoderDelete);
  std::uint8_t* canvas = nullptr;
  int timestamp = 0;
  if (!decoder || WebPAnimDecoderGetNext(decoder.get(), &canvas, &timestamp) == 0)
    fail("damaged WebP: its first frame cannot be decoded");
  std::copy_n(canvas, pixels.bytes().size(), pixels.bytes().begin());
}

Bytes compress(const Image& image, const EncodeOptions& options) {
  WebPConfig config;
  WebPPicture picture;
  if (WebPConfigInit(&config) == 0 || WebPPictureInit(&picture) == 0)
    fail("cannot write WebP: libwebp is of another version");
  const Owned<WebPPicture> cleanup(&picture, WebPPictureFree);
  config.lossless = options.is_lossless_webp(image) ? 1 : 0;
  config.exact = config.lossless;
  if (config.lossless == 0)
    config.quality = static_cast<float>(options.quality.value_or(EncodeOptions::default_quality));

  const PixelLayout& layout = image.layout();
  Bytes file;
  picture.use_argb = config.lossless;
  picture.width = narrow<int>(layout.width);
  picture.height = narrow<int>(layout.height);
  picture.custom_ptr = &file;
  picture.writer = [](const std::uint8_t* data, std::size_t size, const WebPPicture* self) {
    append(*static_cast<Bytes*>(self->custom_ptr), ByteView(data, size));
    return 1;
  };
  const auto take_in = layout.has_alpha() ? WebPPictureImportRGBA : WebPPictureImportRGB;
  if (take_in(&picture, image.pixels.bytes().data(), narrow<int>(layout.row_bytes())) == 0 ||
      WebPEncode(&config, &picture) == 0) {
    fail("cannot write WebP: libwebp reports error {}", static_cast<int>(picture.error_code));
  }
  return file;
}

}  // namespace

PictureSize webp_size(ByteView file) {
  int width = 0;
  int height = 0;
  if (WebPGetInfo(file.data(), file.size(), &width, &height) == 0) fail("damaged WebP: its header cannot be read");
  return {narrow<std::size_t>(width), narrow<std::size_t>(height)};
}

Image decode_webp(ByteView file, const DecodeOptions& options) {
  constexpr std::size_t riff_header = 12;
  if (file.size() >= riff_header && !starts_with(file.subspan(8), "WEBP")) fail("this RIFF file is not a WebP picture");
  const WebPData data{file.data(), file.size()};
  const Owned<WebPDemuxer> demuxer(WebPDemux(&data), WebPDemuxDelete);
  WebPBitstreamFeatures features;
  if (!demuxer || WebPGetFeatures(file.data(), file.size(), &features) != VP8_STATUS_OK) {
    fail("damaged WebP: the file is cut short, or its chunks do not add up");
  }
  constexpr int lossless_format = 2;
  const bool alpha = features.has_alpha != 0 || features.has_animation != 0;
  Image image{.pixels = options.make_pixels(
                  {narrow<std::size_t>(features.width), narrow<std::size_t>(features.height), alpha ? 4U : 3U}),
              .metadata = read_metadata(*demuxer),
              .format = ImageFormat::WebP,
              .lossless = features.format == lossless_format};
  const std::size_t riff_size = 8 + std::size_t{ByteReader(file.subspan(4), std::endian::little).read<std::uint32_t>()};
  image.note_trailer(file.subspan(std::min(riff_size, file.size())));
  if (features.has_animation != 0) {
    decode_first_frame(data, image.pixels);
    image.note_unread(WebPDemuxGetI(demuxer.get(), WEBP_FF_FRAME_COUNT), "frames");
    return image;
  }
  const MutableBytes into = image.pixels.bytes();
  const auto decode = alpha ? WebPDecodeRGBAInto : WebPDecodeRGBInto;
  if (!decode(file.data(), file.size(), into.data(), into.size(), narrow<int>(image.layout().row_bytes()))) {
    fail("damaged WebP: its pixels cannot be decoded");
  }
  return image;
}

void encode_webp(const Image& image, const EncodeOptions& options, const ByteSink& sink) {
  const Bytes plain = compress(image, options);
  const Bytes exif = exif_with_iptc(image.metadata);
  const WebPData plain_data{plain.data(), plain.size()};
  const Owned<WebPMux> mux(WebPMuxCreate(&plain_data, 0), WebPMuxDelete);
  const auto attach = [&](const char* name, ByteView bytes) {
    const WebPData chunk{bytes.data(), bytes.size()};
    return bytes.empty() || WebPMuxSetChunk(mux.get(), name, &chunk, 0) == WEBP_MUX_OK;
  };
  WebPData whole{};
  const Owned<WebPData> cleanup(&whole, [](WebPData* data) { WebPDataClear(data); });
  if (!mux || !attach("ICCP", image.metadata.icc) || !attach("EXIF", exif) ||
      !attach("XMP ", bytes_of(image.metadata.xmp)) || WebPMuxAssemble(mux.get(), &whole) != WEBP_MUX_OK) {
    fail("cannot write WebP: its metadata could not be attached");
  }
  sink({whole.bytes, whole.size});
}

}  // namespace gpuc
