#include "image/losses.hpp"

#include <algorithm>

#include "image/integer_result.hpp"
#include "io/codecs/double_samples.hpp"
#include "io/codecs/integer_samples.hpp"

namespace gpuc::image {
namespace {

bool is_lossy(const Image& image) {
  using enum ImageFormat;
  const bool can_be_either = image.format == WebP || image.format == Avif || image.format == Jxl;
  return can_be_either ? !image.lossless
                       : image.format == Jpeg || image.format == Hdr || image.format == Heif || image.format == Y4m;
}

bool loses_precision(const Image& source, const PlannedImage& planned) {
  if (!source.integers) return planned.program.output.depth < source.layout().depth;
  if (!planned.integers) return true;
  return !only_moves_pixels(planned.program) &&
         !std::ranges::equal(integers_from(source.pixels, source.integers->dtype()).bytes(), source.integers->bytes());
}

}  // namespace

std::vector<std::string> losses_of(const Image& source, const PlannedImage& planned, const OutputSettings& settings) {
  const PixelLayout& from = planned.program.input;
  const PixelLayout& to = planned.program.output;
  std::vector<std::string> losses = planned.result.omissions;
  const auto add_if = [&](bool is_lost, std::string what) {
    if (is_lost) losses.push_back(std::move(what));
  };
  add_if(source.colour.model == ColourModel::Cmyk, "its CMYK colour model");
  add_if(source.colour.model == ColourModel::Lab, "its Lab colour model");
  add_if(source.colour.hdr && !planned.result.colour.hdr, "its high dynamic range");
  add_if(!source.colour.icc.empty() && !*settings.srgb && !codec_of(planned.result.format).holds_metadata,
         "its colour profile");
  add_if(from.has_colour() && !to.has_colour(), "its colour");
  add_if(from.has_alpha() && !to.has_alpha(), "its alpha");
  add_if(source.doubles && !planned.doubles, std::string(double_precision));
  add_if(!source.doubles && loses_precision(source, planned),
         fmt::format("the precision of its {}-bit samples", 8 * size_of(stored_samples(source).dtype())));

  Image written{.format = planned.result.format};
  written.lossless = settings.encode_options(1).is_lossless(planned.result);
  add_if(written.format == ImageFormat::Gif && source.format != ImageFormat::Gif, "colours, as GIF holds only 256");
  add_if(source.format == ImageFormat::Avif && source.maximum > 1023 && !written.lossless,
         "the precision of its 12-bit samples");
  const bool has_unknown_quality = source.format == ImageFormat::Avif || source.format == ImageFormat::Jxl;
  add_if(has_unknown_quality && is_lossy(source) && is_lossy(written) && !settings.quality.given(),
         "its quality, which the file does not record and --quality would choose");
  const bool becomes_bitmap = written.format == ImageFormat::Pbm && source.maximum != 1;
  add_if((is_lossy(written) && !is_lossy(source)) || becomes_bitmap,
         fmt::format("precision, as {} does not hold its samples exactly", codec_of(written.format).title));
  return losses;
}

}  // namespace gpuc::image
