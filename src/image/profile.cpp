#include "image/profile.hpp"

#include <algorithm>
#include <memory>

#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "io/colour/icc.hpp"

namespace gpuc::image {
namespace {

using TransformHandle = std::unique_ptr<std::remove_pointer_t<cmsHTRANSFORM>, decltype(&cmsDeleteTransform)>;

bool is_cmyk(const Image& image) { return image.colour.model == ColourModel::Cmyk; }

// Null unless it is a profile for this picture's channels.
ProfileHandle fitting_profile(const Image& image) {
  ProfileHandle profile = open_profile(image.colour.icc);
  const cmsColorSpaceSignature wanted = is_cmyk(image)                ? cmsSigCmykData
                                        : image.layout().has_colour() ? cmsSigRgbData
                                                                      : cmsSigGrayData;
  if (profile && cmsGetColorSpace(profile.get()) != wanted) profile.reset();
  return profile;
}

ProfileHandle srgb_profile(bool colour) {
  ProfileHandle rgb(cmsCreate_sRGBProfile(), cmsCloseProfile);
  if (colour) return rgb;
  return {cmsCreateGrayProfile(cmsD50_xyY(), static_cast<const cmsToneCurve*>(cmsReadTag(rgb.get(), cmsSigRedTRCTag))),
          cmsCloseProfile};
}

TransformHandle transform_to_srgb(const ProfileHandle& profile, const Image& image) {
  const PixelLayout layout = layout_without_ink(image);
  if (!profile) return {nullptr, cmsDeleteTransform};
  const auto format = [&](unsigned space, unsigned channels) -> cmsUInt32Number {
    const unsigned alpha = layout.has_alpha() ? 1 : 0;
    const unsigned floats = layout.depth == Depth::F32 ? 1 : 0;
    return FLOAT_SH(floats) | COLORSPACE_SH(space) | CHANNELS_SH(channels) | EXTRA_SH(alpha) |
           BYTES_SH(narrow<unsigned>(layout.sample_bytes()));
  };
  const cmsUInt32Number to = layout.has_colour() ? format(PT_RGB, 3) : format(PT_GRAY, 1);
  // By default Little CMS interpolates among 33 points, which is levels out in the shadows.
  cmsUInt32Number flags = cmsFLAGS_NOCACHE | cmsFLAGS_COPY_ALPHA;
  if (!layout.has_colour()) flags |= cmsFLAGS_GRIDPOINTS(255);
  if (layout.depth == Depth::U16) flags |= cmsFLAGS_NOOPTIMIZE;
  return {cmsCreateTransform(profile.get(), is_cmyk(image) ? format(PT_CMYK, 4) : to,
                             srgb_profile(layout.has_colour()).get(), to, INTENT_PERCEPTUAL, flags),
          cmsDeleteTransform};
}

// From linear RGB to the connection space's XYZ.
Matrix3 read_colorants(const ProfileHandle& profile) {
  Matrix3 matrix{};
  const std::array tags{cmsSigRedColorantTag, cmsSigGreenColorantTag, cmsSigBlueColorantTag};
  for (std::size_t column = 0; column < tags.size(); ++column) {
    const auto* xyz = static_cast<const cmsCIEXYZ*>(cmsReadTag(profile.get(), tags.at(column)));
    if (!xyz) fail("a colorant is missing");
    matrix[0].at(column) = xyz->X;
    matrix[1].at(column) = xyz->Y;
    matrix[2].at(column) = xyz->Z;
  }
  return matrix;
}

// Nothing if they are sRGB's.
std::optional<ToneCurves> unless_srgb(const ToneCurves& curves, double tolerance) {
  const auto is_srgb = [&](const ToneCurve& curve) { return curve.distance_from(ToneCurve::srgb()) <= tolerance; };
  return std::ranges::all_of(curves, is_srgb) ? std::nullopt : std::optional(curves);
}

// The many sRGB profiles differ in their last digits. All are taken as exactly sRGB, so tagging a file changes nothing.
WorkingSpace read_space(const ProfileHandle& profile) {
  constexpr double srgb_tolerance = 2e-3;
  if (cmsGetColorSpace(profile.get()) == cmsSigGrayData)
    return {.curves = unless_srgb(for_each_channel(read_curve(profile, cmsSigGrayTRCTag)), srgb_tolerance)};
  const Matrix3 own = read_colorants(profile);
  const Matrix3 to_srgb = product_of(inverse_of(read_colorants(srgb_profile(true))), own);
  double departure = 0;
  for (std::size_t i = 0; i < 9; ++i)
    departure = std::max(departure, std::abs(to_srgb.at(i / 3).at(i % 3) - (i / 3 == i % 3 ? 1 : 0)));
  WorkingSpace space;
  if (departure > 0.003) space = {.luminance = own[1], .to_srgb = to_srgb};
  const ToneCurves curves{read_curve(profile, cmsSigRedTRCTag), read_curve(profile, cmsSigGreenTRCTag),
                          read_curve(profile, cmsSigBlueTRCTag)};
  space.curves = unless_srgb(curves, space.to_srgb ? 2e-5 : srgb_tolerance);
  return space;
}

// Fills a new picture's colours with `convert(pixel)`, in shares of full scale. Alpha is copied.
template <class Convert>
void convert_pixels(const Array& from, const Array& to, std::size_t threads, const Convert& convert) {
  const std::size_t width = layout_of(to).width;
  with_samples(from, [&]<class Sample>(std::span<Sample> samples) {
    const std::span<Sample> results = mutable_view_as<Sample>(to.bytes());
    parallel_for(layout_of(to).height, threads, [&](std::size_t y) {
      for (std::size_t i = y * width; i < (y + 1) * width; ++i) {
        const std::span<const Sample> pixel = samples.subspan(i * layout_of(from).channels, layout_of(from).channels);
        const std::span<Sample> result = results.subspan(i * layout_of(to).channels, layout_of(to).channels);
        const Triple colour = convert(pixel);
        for (std::size_t channel = 0; channel < (layout_of(to).has_colour() ? 3U : 1U); ++channel) {
          const double level = std::round(to_unit(colour[channel]) * full_scale<Sample>);
          result[channel] = static_cast<Sample>(std::is_floating_point_v<Sample> ? colour[channel] : level);
        }
        if (layout_of(to).has_alpha()) result.back() = pixel.back();
      }
    });
  });
}

template <class Sample>
Triple subtract_ink(std::span<const Sample> ink) {
  const auto paper = [&](std::size_t i) { return 1 - ink[i] / full_scale<Sample>; };
  return {paper(0) * paper(3), paper(1) * paper(3), paper(2) * paper(3)};
}

// To XYZ, as shares of the white's.
template <class Sample>
Triple lab_to_relative_xyz(std::span<const Sample> lab) {
  constexpr bool is_float = std::is_floating_point_v<Sample>;
  const auto opponent = [&](std::size_t i) -> double {
    if (lab.size() < 3) return 0;
    return is_float ? lab[i] : lab[i] * 256.0 / (full_scale<Sample> + 1) - 128;
  };
  const auto expand = [](double f) { return f > 6.0 / 29 ? f * f * f : (f - 4.0 / 29) * 108 / 841; };
  const double y = ((is_float ? lab[0] : lab[0] * 100.0 / full_scale<Sample>)+16.0) / 116;
  return {expand(y + opponent(1) / 500), expand(y), expand(y - opponent(2) / 200)};
}

}  // namespace

Profile read_profile(const Image& image) {
  if (image.colour.hdr) return {};
  if (image.colour.icc.empty())
    return {image.colour.model == ColourModel::Rgb ? Profile::Kind::Shaper : Profile::Kind::Other};
  const ProfileHandle profile = fitting_profile(image);
  if (!profile) return {Profile::Kind::Unusable};
  const bool has_tables = cmsIsCLUT(profile.get(), INTENT_PERCEPTUAL, LCMS_USED_AS_INPUT) != 0;
  const bool gives_lightness = !image.layout().has_colour() && cmsGetPCS(profile.get()) == cmsSigLabData;
  try {
    if (!is_cmyk(image) && !has_tables && !gives_lightness) return {Profile::Kind::Shaper, read_space(profile)};
  } catch (const Error&) {
    // Little CMS may still make sense of it.
    return {transform_to_srgb(profile, image) ? Profile::Kind::Other : Profile::Kind::Unusable};
  }
  return {transform_to_srgb(profile, image) ? Profile::Kind::Other : Profile::Kind::Unusable};
}

PixelLayout layout_without_ink(const Image& image) {
  PixelLayout layout = image.layout();
  if (is_cmyk(image)) --layout.channels;
  return layout;
}

Array convert_to_srgb(const Image& image, std::size_t threads) {
  Array result = make_pixels(layout_without_ink(image));
  if (image.colour.model == ColourModel::Lab) {
    const Chromaticity white = image.colour.lab_white;
    const Matrix3 to_srgb = product_of(xyz_to_srgb(white), diagonal(white.xyz()));
    convert_pixels(image.pixels, result, threads, [&](auto lab) {
      const Triple light = product_of(to_srgb, lab_to_relative_xyz(lab));
      return Triple{linear_to_srgb(light[0]), linear_to_srgb(light[1]), linear_to_srgb(light[2])};
    });
  } else if (const TransformHandle transform = transform_to_srgb(fitting_profile(image), image)) {
    parallel_for(layout_of(result).height, threads, [&](std::size_t y) {
      cmsDoTransform(transform.get(), image.pixels.row(y).data(), result.row(y).data(),
                     narrow<cmsUInt32Number>(layout_of(result).width));
    });
  } else {
    convert_pixels(image.pixels, result, threads, [](auto ink) { return subtract_ink(ink); });
  }
  return result;
}

}  // namespace gpuc::image
