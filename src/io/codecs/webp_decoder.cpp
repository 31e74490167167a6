#include <algorithm>

#include <webp/decode.h>
#include <webp/demux.h>

#include "base/byte_reader.hpp"
#include "base/fail.hpp"
#include "io/codecs/animation.hpp"
#include "io/metadata/exif.hpp"
#include "io/metadata/iptc.hpp"

namespace gpuc {
namespace {

Bytes chunk_of(const WebPDemuxer& demuxer, const char* name) {
  WebPChunkIterator chunk;
  if (WebPDemuxGetChunk(&demuxer, name, 1, &chunk) == 0) return {};
  Bytes data = to_bytes({chunk.chunk.bytes, chunk.chunk.size});
  WebPDemuxReleaseChunkIterator(&chunk);
  return data;
}

// A file's chunks, and what they say.
struct WebpFile {
  WebpFile(ByteView file, const DecodeOptions& options) : data{file.data(), file.size()} {
    constexpr std::size_t riff_header = 12;
    if (file.size() >= riff_header && !starts_with(file.subspan(8), "WEBP"))
      fail("this RIFF file is not a WebP picture");
    demuxer.reset(WebPDemux(&data));
    if (!demuxer || WebPGetFeatures(file.data(), file.size(), &features) != VP8_STATUS_OK)
      fail("damaged WebP: the file is cut short, or its chunks do not add up");
    layout = {narrow<std::size_t>(features.width), narrow<std::size_t>(features.height),
              features.has_alpha != 0 || is_animation() ? 4U : 3U};
    options.check_size(layout.width, layout.height);
    image.metadata = {.icc = chunk_of(*demuxer, "ICCP"),
                      .exif = without_exif_prefix(chunk_of(*demuxer, "EXIF")),
                      .xmp = std::string(text_of(chunk_of(*demuxer, "XMP ")))};
    take_iptc_from_exif(image.metadata);
    image.lossless = starts_lossless();
    const std::size_t riff_size =
        8 + std::size_t{ByteReader(file.subspan(4), std::endian::little).read<std::uint32_t>()};
    image.note_trailer(file.subspan(std::min(riff_size, file.size())));
  }

  bool is_animation() const { return features.has_animation != 0; }
  std::size_t frames() const { return WebPDemuxGetI(demuxer.get(), WEBP_FF_FRAME_COUNT); }

  bool starts_lossless() const {
    constexpr int lossless_format = 2;
    WebPIterator first;
    WebPBitstreamFeatures own{};
    if (WebPDemuxGetFrame(demuxer.get(), 1, &first) != 0)
      WebPGetFeatures(first.fragment.bytes, first.fragment.size, &own);
    WebPDemuxReleaseIterator(&first);
    return own.format == lossless_format;
  }

  double shortest_delay_ms() const {
    double shortest = 0;
    WebPIterator frame;
    for (int found = WebPDemuxGetFrame(demuxer.get(), 1, &frame); found != 0; found = WebPDemuxNextFrame(&frame))
      shortest = shorter_delay(shortest, frame.duration);
    WebPDemuxReleaseIterator(&frame);
    return shortest;
  }

  WebPData data;
  Owned<WebPDemuxer> demuxer{nullptr, WebPDemuxDelete};
  WebPBitstreamFeatures features{};
  PixelLayout layout;
  Image image{.format = ImageFormat::WebP};
};

class WebpFrames final : public FrameReader {
 public:
  WebpFrames(WebpFile file, DecodeOptions options)
      : file_(std::move(file)),
        options_(std::move(options)),
        decoder_(WebPAnimDecoderNew(&file_.data, nullptr), WebPAnimDecoderDelete) {}

  std::size_t count() const override { return file_.frames(); }

  Image next() override {
    std::uint8_t* canvas = nullptr;
    const int start_ms = end_ms_;
    if (!decoder_ || WebPAnimDecoderGetNext(decoder_.get(), &canvas, &end_ms_) == 0)
      fail("damaged WebP: a frame cannot be decoded");
    Image image = file_.image;
    image.pixels = options_.make_pixels(file_.layout);
    std::copy_n(canvas, image.pixels.size_bytes(), image.pixels.bytes().begin());
    image.timing = {taken_++, count(), WebPDemuxGetI(file_.demuxer.get(), WEBP_FF_LOOP_COUNT),
                    static_cast<double>(end_ms_) - start_ms, shortest_delay_ms_};
    return image;
  }

 private:
  WebpFile file_;
  DecodeOptions options_;
  Owned<WebPAnimDecoder> decoder_;
  double shortest_delay_ms_ = file_.shortest_delay_ms();
  std::size_t taken_ = 0;
  int end_ms_ = 0;
};

}  // namespace

Image decode_webp(ByteView file, const DecodeOptions& options) {
  WebpFile parsed(file, options);
  if (parsed.is_animation() && !options.header_only) return as_still(WebpFrames(std::move(parsed), options).next());
  Image& image = parsed.image;
  image.pixels = options.make_pixels(parsed.layout);
  image.note_frames(parsed.frames(), "frames");
  if (options.header_only) return std::move(image);
  const MutableBytes into = image.pixels.bytes();
  const auto decode = parsed.layout.has_alpha() ? WebPDecodeRGBAInto : WebPDecodeRGBInto;
  if (!decode(file.data(), file.size(), into.data(), into.size(), narrow<int>(parsed.layout.row_bytes())))
    fail("damaged WebP: its pixels cannot be decoded");
  return std::move(image);
}

std::unique_ptr<FrameReader> webp_frames(ByteView file, const DecodeOptions& options) {
  WebpFile parsed(file, options);
  return parsed.frames() > 1 ? std::make_unique<WebpFrames>(std::move(parsed), options) : nullptr;
}

}  // namespace gpuc
