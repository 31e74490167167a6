#include "io/colour/colour_space.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "io/codecs/image.hpp"
#include "io/colour/icc.hpp"
#include "io/metadata/exif_colour.hpp"

namespace gpuc {
namespace {

std::optional<Hdr> hdr_of(const std::optional<Cicp>& cicp, const Image& image) {
  if (!cicp || (cicp->transfer_code != Cicp::pq && cicp->transfer_code != Cicp::hlg)) return std::nullopt;
  const std::optional<Colorimetry> numbers = cicp->colorimetry(static_cast<int>(image.layout().depth));
  if (!numbers) return std::nullopt;
  const bool is_pq = cicp->transfer_code == Cicp::pq;
  const double most_nits = is_pq ? 10000 : 1000;
  const double peak_nits = is_pq ? std::min(image.metadata.peak_nits.value_or(most_nits), most_nits) : most_nits;
  return Hdr{.primaries = numbers->primaries,
             .curve = numbers->curves->front(),
             .scale = most_nits / Hdr::white_nits,
             .peak = peak_nits / Hdr::white_nits,
             .system_gamma = is_pq ? 1 : 1.2};
}

// Empty for sRGB.
Bytes profile_for(const Colorimetry& numbers, const PixelLayout& layout) {
  if (!layout.has_colour()) return numbers.curves ? make_grey_profile(numbers.curves->at(1)) : Bytes();
  if (numbers.is_srgb()) return {};
  const ToneCurve usual = layout.depth == Depth::F32 ? ToneCurve() : ToneCurve::srgb();
  return make_rgb_profile(numbers.primaries, numbers.curves.value_or(for_each_channel(usual)));
}

// Programs that turn a picture grey often leave its RGB profile in place. The curve still says how light each grey is.
Bytes grey_axis_of(const ProfileHandle& profile, const Image& image) try {
  const ToneCurve curve = read_curve(profile, cmsSigGreenTRCTag);
  const bool is_usual = image.layout().depth != Depth::F32 && curve.distance_from(ToneCurve::srgb()) < 2e-3;
  return is_usual ? Bytes() : make_grey_profile(curve);
} catch (const Error&) {
  return image.metadata.icc;
}

}  // namespace

ColourSpace declared_colour_space(const Image& image) {
  const Metadata& metadata = image.metadata;
  const PixelLayout& layout = image.layout();
  ColourSpace space = image.colour;
  if (space.model == ColourModel::Lab) return space;
  space.icc = metadata.icc;
  if (space.model == ColourModel::Cmyk) return space;

  space.hdr = hdr_of(metadata.cicp, image);
  if (space.hdr) return space;
  if (const auto coded = metadata.cicp ? metadata.cicp->colorimetry(static_cast<int>(layout.depth)) : std::nullopt) {
    space.icc = profile_for(*coded, layout);
  } else if (const ProfileHandle profile = open_profile(metadata.icc)) {
    space.hdr = hdr_of(read_cicp(profile), image);
    if (!layout.has_colour() && cmsGetColorSpace(profile.get()) == cmsSigRgbData && !space.hdr)
      space.icc = grey_axis_of(profile, image);
  } else if (metadata.icc.empty()) {
    const std::optional<Exif> exif = Exif::parse(metadata.exif);
    space.icc = profile_for(metadata.colorimetry.value_or(exif ? colorimetry_of(*exif) : Colorimetry()), layout);
  }
  return space;
}

}  // namespace gpuc
