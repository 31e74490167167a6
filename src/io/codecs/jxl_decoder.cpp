#include <algorithm>

#include <jxl/decode.h>

#include "io/codecs/boxes.hpp"
#include "io/codecs/libjxl.hpp"
#include "io/colour/icc.hpp"
#include "io/metadata/iptc.hpp"

namespace gpuc {
namespace {

// Before version 0.9, the functions for colour took a pixel format too, which they ignored.
template <class Function, class... Arguments>
bool ask_jxl_colour(Function function, const JxlDecoder* decoder, Arguments... arguments) {
  if constexpr (std::is_invocable_v<Function, const JxlDecoder*, Arguments...>) {
    return function(decoder, arguments...) == JXL_DEC_SUCCESS;
  } else {
    return function(decoder, nullptr, arguments...) == JXL_DEC_SUCCESS;
  }
}

// libjxl's decoder, going once through a file. It must not move.
class JxlPass {
 public:
  JxlPass(ByteView file, int events, std::size_t threads)
      : decoder_(JXL(DecoderCreate)(nullptr), JXL(DecoderDestroy)), threads_(threads) {
    check(JXL(DecoderSubscribeEvents)(get(), events));
    check(JXL(DecoderSetParallelRunner)(get(), jxl_runner, &threads_));
    check(JXL(DecoderSetKeepOrientation)(get(), JXL_TRUE));
    check(JXL(DecoderSetUnpremultiplyAlpha)(get(), JXL_TRUE));
    check(JXL(DecoderSetDecompressBoxes)(get(), JXL_TRUE));
    check(JXL(DecoderSetInput)(get(), file.data(), file.size()));
    // Only a container needs this, to find its last box. With it, libjxl may print its own error for a cut file.
    if (!starts_with(file, "\xff\x0a")) JXL(DecoderCloseInput)(get());
  }

  JxlDecoder* get() const { return decoder_.get(); }

  JxlDecoderStatus next_event() const {
    const JxlDecoderStatus status = JXL(DecoderProcessInput)(get());
    if (status == JXL_DEC_ERROR || status == JXL_DEC_NEED_MORE_INPUT) check(status);
    return status;
  }

  static void check(JxlDecoderStatus status) {
    if (status != JXL_DEC_SUCCESS) fail("damaged JPEG XL: the file is cut short, or cannot be decoded");
  }

  Bytes profile(JxlColorProfileTarget target) const {
    std::size_t size = 0;
    if (!ask_jxl_colour(JXL(DecoderGetICCProfileSize), get(), target, &size)) return {};
    Bytes icc(size);
    return ask_jxl_colour(JXL(DecoderGetColorAsICCProfile), get(), target, icc.data(), size) ? icc : Bytes();
  }

 private:
  Owned<JxlDecoder> decoder_;
  std::size_t threads_;
};

std::optional<Cicp> hdr_codes_of(const JxlColorEncoding& colour) {
  constexpr std::uint8_t display_p3 = 12;
  const auto transfer = static_cast<std::uint8_t>(colour.transfer_function);
  if (transfer != Cicp::pq && transfer != Cicp::hlg) return std::nullopt;
  if (colour.color_space == JXL_COLOR_SPACE_GRAY) return Cicp{Cicp::bt709, transfer};
  return Cicp{colour.primaries == JXL_PRIMARIES_P3 ? display_p3 : static_cast<std::uint8_t>(colour.primaries),
              transfer};
}

// What a file says, found without decoding its frames.
struct JxlDescription {
  JxlDescription(ByteView file, const DecodeOptions& options) {
    const JxlPass pass(file, JXL_DEC_BASIC_INFO | JXL_DEC_COLOR_ENCODING | JXL_DEC_FRAME | JXL_DEC_BOX, 1);
    for (JxlDecoderStatus event = pass.next_event(); event != JXL_DEC_SUCCESS; event = pass.next_event()) {
      if (event == JXL_DEC_BASIC_INFO) read_basic_info(pass, options);
      if (event == JXL_DEC_COLOR_ENCODING) read_colour(pass);
      if (event == JXL_DEC_FRAME) read_frame(pass);
      if (event == JXL_DEC_BOX) start_box(pass);
      if (event == JXL_DEC_BOX_NEED_MORE_OUTPUT) grow_box(pass);
    }
    end_box(pass);
    if (delays_ms.empty()) JxlPass::check(JXL_DEC_ERROR);
    take_iptc_from_exif(image.metadata);
  }

  Image image{.format = ImageFormat::Jxl};
  PixelLayout layout;
  JxlBasicInfo info{};
  std::vector<double> delays_ms;
  double shortest_delay_ms = 0;
  Bytes decoded_profile;  // Set if libjxl gives the pixels in another space than the file declares.

 private:
  void read_basic_info(const JxlPass& pass, const DecodeOptions& options) {
    JxlPass::check(JXL(DecoderGetBasicInfo)(pass.get(), &info));
    const bool has_floats = info.exponent_bits_per_sample > 0 || info.bits_per_sample > 16;
    const std::uint32_t bits = std::max(info.bits_per_sample, info.alpha_bits);
    const std::size_t alphas = info.alpha_bits > 0 ? 1 : 0;
    layout = {info.xsize, info.ysize, info.num_color_channels + alphas,
              has_floats ? Depth::F32
              : bits > 8 ? Depth::U16
                         : Depth::U8};
    options.check_size(layout.width, layout.height);
    if (!has_floats && bits % 8 != 0) image.maximum = (1U << bits) - 1;
    image.lossless = info.uses_original_profile != 0 && !holds_jpeg_;
    image.metadata.orientation = info.orientation;
    for (std::size_t i = 0; i < info.num_extra_channels; ++i) {
      JxlExtraChannelInfo channel{};
      JxlPass::check(JXL(DecoderGetExtraChannelInfo)(pass.get(), i, &channel));
      if (channel.type == JXL_CHANNEL_BLACK) fail("JPEG XL in CMYK is not supported");
    }
    image.note_unread(info.num_color_channels + info.num_extra_channels, "channels", layout.channels);
  }

  void read_colour(const JxlPass& pass) {
    JxlColorEncoding colour{};
    Metadata& metadata = image.metadata;
    if (!ask_jxl_colour(JXL(DecoderGetColorAsEncodedProfile), pass.get(), JXL_COLOR_PROFILE_TARGET_ORIGINAL, &colour)) {
      metadata.icc = pass.profile(JXL_COLOR_PROFILE_TARGET_ORIGINAL);
      if (info.uses_original_profile == 0) decoded_profile = pass.profile(JXL_COLOR_PROFILE_TARGET_DATA);
      return;
    }
    metadata.cicp = hdr_codes_of(colour);
    if (metadata.cicp) metadata.peak_nits = info.intensity_target;
    const JxlTransferFunction usual =
        layout.depth == Depth::F32 ? JXL_TRANSFER_FUNCTION_LINEAR : JXL_TRANSFER_FUNCTION_SRGB;
    const bool is_srgb = colour.transfer_function == usual && colour.white_point == JXL_WHITE_POINT_D65 &&
                         (!layout.has_colour() || colour.primaries == JXL_PRIMARIES_SRGB);
    if (!is_srgb && !metadata.cicp) metadata.icc = pass.profile(JXL_COLOR_PROFILE_TARGET_DATA);
  }

  void read_frame(const JxlPass& pass) {
    JxlFrameHeader frame{};
    JxlPass::check(JXL(DecoderGetFrameHeader)(pass.get(), &frame));
    const double tick_ms = 1000.0 * info.animation.tps_denominator / std::max(info.animation.tps_numerator, 1U);
    delays_ms.push_back(frame.duration * tick_ms);
    shortest_delay_ms = shorter_delay(shortest_delay_ms, delays_ms.back());
  }

  void start_box(const JxlPass& pass) {
    end_box(pass);
    std::array<char, 4> type{};
    JxlPass::check(JXL(DecoderGetBoxType)(pass.get(), type.data(), JXL_TRUE));
    box_type_.assign(type.begin(), type.end());
    if (box_type_ == "jbrd") {
      holds_jpeg_ = true;
      image.lossless = false;
      image.omissions.emplace_back("the JPEG file that it can be turned back into");
    }
    if (box_type_ == "Exif" || box_type_ == "xml ") grow_box(pass);
  }

  void grow_box(const JxlPass& pass) {
    const std::size_t filled = box_.size() - JXL(DecoderReleaseBoxBuffer)(pass.get());
    if (filled >= max_expanded_metadata_bytes) fail("its metadata expands past {} MiB", filled / mebibyte);
    box_.resize(std::max(2 * box_.size(), 64 * kibibyte));
    JxlPass::check(JXL(DecoderSetBoxBuffer)(pass.get(), &box_[filled], box_.size() - filled));
  }

  void end_box(const JxlPass& pass) {
    if (box_.empty()) return;
    box_.resize(box_.size() - JXL(DecoderReleaseBoxBuffer)(pass.get()));
    if (box_type_ == "Exif") image.metadata.exif = exif_after_offset(box_);
    if (box_type_ == "xml ") image.metadata.xmp = text_of(box_);
    box_.clear();
  }

  bool holds_jpeg_ = false;
  std::string box_type_;
  Bytes box_;
};

// Lossy JPEG XL is coded in a space of its own, and libjxl leaves the way back to a profile to its caller.
void convert_floats(const Array& floats, ByteView from, ByteView to, const Array& into) {
  const PixelLayout layout = layout_of(into);
  const auto format_of = [&](std::size_t bytes) {
    const std::size_t colours = layout.has_colour() ? 3 : 1;
    return narrow<cmsUInt32Number>(FLOAT_SH(bytes == 4 ? 1U : 0U) | CHANNELS_SH(colours) | BYTES_SH(bytes) |
                                   COLORSPACE_SH(layout.has_colour() ? 0U + PT_RGB : 0U + PT_GRAY) |
                                   EXTRA_SH(layout.channels - colours));
  };
  const Owned<std::remove_pointer_t<cmsHTRANSFORM>> transform(
      cmsCreateTransform(open_profile(from).get(), format_of(sizeof(float)), open_profile(to).get(),
                         format_of(layout.sample_bytes()), INTENT_RELATIVE_COLORIMETRIC, cmsFLAGS_COPY_ALPHA),
      cmsDeleteTransform);
  if (!transform) fail("damaged JPEG XL: its colour profile cannot be used");
  for (std::size_t y = 0; y < layout.height; ++y)
    cmsDoTransform(transform.get(), floats.row(y).data(), into.row(y).data(), narrow<cmsUInt32Number>(layout.width));
}

class JxlReader final : public FrameReader {
 public:
  JxlReader(ByteView file, DecodeOptions options)
      : options_(std::move(options)), description_(file, options_), pass_(file, JXL_DEC_FULL_IMAGE, options_.threads) {}

  std::size_t count() const override { return description_.delays_ms.size(); }

  Image next() override {
    Image image = description_.image;
    image.pixels = options_.make_pixels(description_.layout);
    if (count() > 1) {
      image.timing = {taken_, count(), description_.info.animation.num_loops, description_.delays_ms.at(taken_),
                      description_.shortest_delay_ms};
    }
    ++taken_;
    if (options_.header_only) return image;
    if (description_.decoded_profile.empty()) {
      decode(image.pixels);
      return image;
    }
    const Array floats(DType::F32, image.pixels.shape());
    decode(floats);
    convert_floats(floats, description_.decoded_profile, image.metadata.icc, image.pixels);
    return image;
  }

 private:
  void decode(const Array& pixels) const {
    const JxlPixelFormat format = jxl_format_of(layout_of(pixels));
    if (pass_.next_event() != JXL_DEC_NEED_IMAGE_OUT_BUFFER) JxlPass::check(JXL_DEC_ERROR);
    JxlPass::check(JXL(DecoderSetImageOutBuffer)(pass_.get(), &format, pixels.bytes().data(), pixels.size_bytes()));
    if (pass_.next_event() != JXL_DEC_FULL_IMAGE) JxlPass::check(JXL_DEC_ERROR);
  }

  DecodeOptions options_;
  JxlDescription description_;
  JxlPass pass_;
  std::size_t taken_ = 0;
};

}  // namespace

Image decode_jxl(ByteView file, const DecodeOptions& options) { return as_still(JxlReader(file, options).next()); }

std::unique_ptr<FrameReader> jxl_frames(ByteView file, const DecodeOptions& options) {
  auto reader = std::make_unique<JxlReader>(file, options);
  return reader->count() > 1 ? std::move(reader) : nullptr;
}

}  // namespace gpuc
