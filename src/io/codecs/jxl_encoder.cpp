#include <cmath>

#include <jxl/encode.h>

#include "io/codecs/libjxl.hpp"
#include "io/metadata/edit.hpp"
#include "io/metadata/iptc.hpp"

namespace gpuc {
namespace {

constexpr int default_jxl_effort = 7;

void check_jxl_writing(JxlEncoderStatus status, std::string_view part) {
  if (status != JXL_ENC_SUCCESS) fail("cannot write JPEG XL: libjxl refuses its {}", part);
}

// The scale of libjxl's own tools, on which 90 is a difference that can hardly be seen.
float jxl_distance(int quality) {
  const auto q = static_cast<float>(quality);
  return quality >= 30 ? 0.1F + (100 - q) * 0.09F : 53.0F / 3000 * q * q - 23.0F / 20 * q + 25;
}

JxlBasicInfo jxl_info_of(const Image& image, bool lossless) {
  const PixelLayout layout = image.layout();
  JxlBasicInfo info{};
  JXL(EncoderInitBasicInfo)(&info);
  info.xsize = narrow<std::uint32_t>(layout.width);
  info.ysize = narrow<std::uint32_t>(layout.height);
  info.bits_per_sample = static_cast<std::uint32_t>(layout.depth);
  info.exponent_bits_per_sample = layout.depth == Depth::F32 ? 8 : 0;
  info.num_color_channels = layout.has_colour() ? 3 : 1;
  if (layout.has_alpha()) {
    info.num_extra_channels = 1;
    info.alpha_bits = info.bits_per_sample;
    info.alpha_exponent_bits = info.exponent_bits_per_sample;
  }
  info.uses_original_profile = lossless ? JXL_TRUE : JXL_FALSE;
  info.orientation = static_cast<JxlOrientation>(orientation_of(image.metadata));
  if (image.colour.hdr) info.intensity_target = static_cast<float>(image.colour.hdr->peak * Hdr::white_nits);
  return info;
}

JxlEncoderStatus set_jxl_colour(JxlEncoder* encoder, const Image& image) {
  const Metadata& metadata = image.metadata;
  const bool has_hdr_codes = image.colour.hdr && metadata.cicp;
  if (!has_hdr_codes && !metadata.icc.empty())
    return JXL(EncoderSetICCProfile)(encoder, metadata.icc.data(), metadata.icc.size());
  JxlColorEncoding colour{};
  JXL(ColorEncodingSetToSRGB)(&colour, image.layout().has_colour() ? JXL_FALSE : JXL_TRUE);
  if (image.layout().depth == Depth::F32) colour.transfer_function = JXL_TRANSFER_FUNCTION_LINEAR;
  if (has_hdr_codes) {
    const std::uint8_t primaries = metadata.cicp->primaries_code;
    colour.transfer_function = static_cast<JxlTransferFunction>(metadata.cicp->transfer_code);
    if (primaries != Cicp::bt709) colour.primaries = primaries == Cicp::bt2020 ? JXL_PRIMARIES_2100 : JXL_PRIMARIES_P3;
  }
  return JXL(EncoderSetColorEncoding)(encoder, &colour);
}

void add_jxl_boxes(JxlEncoder* encoder, const Metadata& metadata) {
  Bytes exif = exif_with_iptc(metadata);
  if (exif.empty() && metadata.xmp.empty()) return;
  check_jxl_writing(JXL(EncoderUseBoxes)(encoder), "metadata");
  if (!exif.empty()) exif.insert(exif.begin(), sizeof(std::uint32_t), 0);  // The offset of its TIFF header.
  for (const auto& [type, data] : {std::pair("Exif", ByteView(exif)), std::pair("xml ", bytes_of(metadata.xmp))}) {
    if (!data.empty())
      check_jxl_writing(JXL(EncoderAddBox)(encoder, type, data.data(), data.size(), JXL_FALSE), "metadata");
  }
}

}  // namespace

void encode_jxl(const Image& image, const EncodeOptions& options, const ByteSink& sink) {
  const Owned<JxlEncoder> owned(JXL(EncoderCreate)(nullptr), JXL(EncoderDestroy));
  JxlEncoder* encoder = owned.get();
  std::size_t threads = options.threads;
  const bool lossless = options.is_lossless(image);
  const JxlBasicInfo info = jxl_info_of(image, lossless);
  check_jxl_writing(JXL(EncoderSetParallelRunner)(encoder, jxl_runner, &threads), "threads");
  check_jxl_writing(JXL(EncoderSetBasicInfo)(encoder, &info), "layout");
  check_jxl_writing(set_jxl_colour(encoder, image), "colour space");
  add_jxl_boxes(encoder, image.metadata);

  JxlEncoderFrameSettings* settings = JXL(EncoderFrameSettingsCreate)(encoder, nullptr);
  const int effort = std::max(options.effort.value_or(default_jxl_effort), 1);
  const float distance = lossless ? 0 : jxl_distance(options.quality.value_or(EncodeOptions::default_quality));
  check_jxl_writing(JXL(EncoderFrameSettingsSetOption)(settings, JXL_ENC_FRAME_SETTING_EFFORT, effort), "effort");
  check_jxl_writing(JXL(EncoderSetFrameDistance)(settings, distance), "quality");
  check_jxl_writing(JXL(EncoderSetFrameLossless)(settings, lossless ? JXL_TRUE : JXL_FALSE), "quality");
  const JxlPixelFormat format = jxl_format_of(image.layout());
  const ByteView pixels = image.pixels.bytes();
  check_jxl_writing(JXL(EncoderAddImageFrame)(settings, &format, pixels.data(), pixels.size()), "pixels");
  JXL(EncoderCloseInput)(encoder);

  HostBuffer buffer(mebibyte);
  for (JxlEncoderStatus status = JXL_ENC_NEED_MORE_OUTPUT; status != JXL_ENC_SUCCESS;) {
    std::uint8_t* next = buffer.bytes().data();
    std::size_t room = buffer.bytes().size();
    status = JXL(EncoderProcessOutput)(encoder, &next, &room);
    if (status != JXL_ENC_NEED_MORE_OUTPUT) check_jxl_writing(status, "pixels");
    sink(buffer.bytes().first(buffer.bytes().size() - room));
  }
}

}  // namespace gpuc
