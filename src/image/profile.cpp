#include "image/profile.hpp"

#include <algorithm>
#include <limits>
#include <memory>
#include <numeric>

#include <lcms2.h>

#include "base/byte_reader.hpp"
#include "base/fail.hpp"
#include "base/parallel.hpp"

namespace gpuc::image {
namespace {

using ProfileHandle = std::unique_ptr<std::remove_pointer_t<cmsHPROFILE>, decltype(&cmsCloseProfile)>;
using TransformHandle = std::unique_ptr<std::remove_pointer_t<cmsHTRANSFORM>, decltype(&cmsDeleteTransform)>;

// Null unless it is a profile for this picture's channels.
ProfileHandle open_profile(const Image& image) {
  const Bytes& icc = image.metadata.icc;
  ProfileHandle profile(icc.empty() ? nullptr : cmsOpenProfileFromMem(icc.data(), narrow<cmsUInt32Number>(icc.size())),
                        cmsCloseProfile);
  const cmsColorSpaceSignature wanted = image.cmyk                         ? cmsSigCmykData
                                        : image.pixels.layout.has_colour() ? cmsSigRgbData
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
  const PixelLayout& layout = image.pixels.layout;
  if (!profile || layout.depth == Depth::F32) return {nullptr, cmsDeleteTransform};
  const auto format = [&](unsigned space, unsigned channels) -> cmsUInt32Number {
    const unsigned alpha = !image.cmyk && layout.has_alpha() ? 1 : 0;
    return COLORSPACE_SH(space) | CHANNELS_SH(channels) | EXTRA_SH(alpha) |
           BYTES_SH(narrow<unsigned>(layout.sample_bytes()));
  };
  const cmsUInt32Number to = layout.has_colour() ? format(PT_RGB, 3) : format(PT_GRAY, 1);
  // By default Little CMS interpolates among 33 points, which is levels out in the shadows.
  cmsUInt32Number flags = cmsFLAGS_NOCACHE | cmsFLAGS_COPY_ALPHA;
  if (!layout.has_colour()) flags |= cmsFLAGS_GRIDPOINTS(255);
  if (layout.depth == Depth::U16) flags |= cmsFLAGS_NOOPTIMIZE;
  return {cmsCreateTransform(profile.get(), image.cmyk ? format(PT_CMYK, 4) : to,
                             srgb_profile(layout.has_colour()).get(), to, INTENT_PERCEPTUAL, flags),
          cmsDeleteTransform};
}

ToneCurve parse_parametric(ByteReader& reader) {
  const auto kind = reader.read<std::uint16_t>();
  reader.take(2);
  ToneCurve k;
  const std::array fields{&k.g, &k.a, &k.b, &k.c, &k.d, &k.e, &k.f};
  constexpr std::array<std::size_t, 5> counts{1, 3, 4, 5, 7};
  if (kind >= counts.size()) fail("unknown curve");
  for (double* field : std::span(fields).first(counts.at(kind)))
    *field = static_cast<std::int32_t>(reader.read<std::uint32_t>()) / 65536.0;
  if (k.g <= 0 || k.a <= 0) fail("the curve does not rise");
  if (kind == 1 || kind == 2) k = {.g = k.g, .a = k.a, .b = k.b, .d = std::max(-k.b / k.a, 0.0), .e = k.c, .f = k.c};
  return k;
}

// From the tag's own bytes: Little CMS has no way to give a curve's parameters that all its versions share.
ToneCurve read_curve(const ProfileHandle& profile, cmsTagSignature tag) {
  Bytes raw(cmsReadRawTag(profile.get(), tag, nullptr, 0));
  cmsReadRawTag(profile.get(), tag, raw.data(), narrow<cmsUInt32Number>(raw.size()));
  ByteReader reader(raw);
  if (starts_with(reader.take(8), "para")) return parse_parametric(reader);
  const auto size = reader.read<std::uint32_t>();
  ToneCurve curve;
  if (size == 1) curve.g = reader.read<std::uint16_t>() / 256.0;
  for (std::size_t i = 0; size > 1 && i < size; ++i)
    curve.table.push_back(static_cast<float>(reader.read<std::uint16_t>()) / 65535);
  if (curve.g <= 0 || !std::ranges::is_sorted(curve.table)) fail("the curve does not rise");
  return curve;
}

// From linear RGB to the connection space's XYZ.
Matrix read_colorants(const ProfileHandle& profile) {
  Matrix matrix{};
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

bool is_srgb_curve(const ToneCurve& curve, double tolerance) {
  for (int level = 0; level <= 255; level += 5) {
    if (std::abs(curve.evaluate(level / 255.0) - srgb_to_linear(level / 255.0)) > tolerance) return false;
  }
  return true;
}

// The many sRGB profiles differ in their last digits. All are taken as exactly sRGB, so tagging a file changes nothing.
ColourSpace read_space(const ProfileHandle& profile) {
  const Matrix own = read_colorants(profile);
  const Matrix from_xyz = inverse_of(read_colorants(srgb_profile(true)));
  Matrix to_srgb{};
  double departure = 0;
  for (std::size_t i = 0; i < 9; ++i) {
    double& entry = to_srgb.at(i / 3).at(i % 3);
    for (std::size_t k = 0; k < 3; ++k) entry += from_xyz.at(i / 3).at(k) * own.at(k).at(i % 3);
    departure = std::max(departure, std::abs(entry - (i / 3 == i % 3 ? 1 : 0)));
  }
  ColourSpace space;
  if (departure > 0.003) space = {.luminance = own[1], .to_srgb = to_srgb};
  const std::array curves{read_curve(profile, cmsSigRedTRCTag), read_curve(profile, cmsSigGreenTRCTag),
                          read_curve(profile, cmsSigBlueTRCTag)};
  const double tolerance = space.to_srgb ? 2e-5 : 2e-3;
  if (!std::ranges::all_of(curves, [&](const ToneCurve& curve) { return is_srgb_curve(curve, tolerance); }))
    space.curves = curves;
  return space;
}

template <class Sample>
void subtract_ink(ByteView cmyk, MutableBytes rgb) {
  constexpr std::uint32_t full = std::numeric_limits<Sample>::max();
  const std::span<const Sample> ink = view_as<Sample>(cmyk);
  const std::span<Sample> light = mutable_view_as<Sample>(rgb);
  for (std::size_t i = 0; i < light.size(); ++i) {
    light[i] = static_cast<Sample>(((full - ink[i / 3 * 4 + i % 3]) * (full - ink[i / 3 * 4 + 3]) + full / 2) / full);
  }
}

}  // namespace

double ToneCurve::evaluate(double x) const {
  if (table.empty()) return x >= d ? power(a * x + b, g) + e : c * x + f;
  const double place = x * static_cast<double>(table.size() - 1);
  const std::size_t below = std::min(static_cast<std::size_t>(place), table.size() - 2);
  return std::lerp<double, double, double>(table[below], table[below + 1], place - static_cast<double>(below));
}

double ToneCurve::invert(double y) const {
  if (table.empty()) {
    if (y > evaluate(d)) return (power(y - e, 1 / g) - b) / a;
    return c > 0 ? std::min((y - f) / c, d) : 0;
  }
  const auto above = std::lower_bound(table.begin() + 1, table.end() - 1, y);
  const double from = *(above - 1);
  const double within = *above > from ? to_unit((y - from) / (*above - from)) : 0;
  return (static_cast<double>(above - table.begin() - 1) + within) / static_cast<double>(table.size() - 1);
}

Profile read_profile(const Image& image) {
  if (image.metadata.icc.empty()) return {image.cmyk ? Profile::Kind::Other : Profile::Kind::Shaper};
  const ProfileHandle profile = open_profile(image);
  if (!profile) return {Profile::Kind::Unusable};
  const bool has_tables = cmsIsCLUT(profile.get(), INTENT_PERCEPTUAL, LCMS_USED_AS_INPUT) != 0;
  try {
    if (cmsGetColorSpace(profile.get()) == cmsSigRgbData && !has_tables)
      return {Profile::Kind::Shaper, read_space(profile)};
  } catch (const Error&) {
    // Little CMS may still make sense of it.
    return {transform_to_srgb(profile, image) ? Profile::Kind::Other : Profile::Kind::Unusable};
  }
  return {transform_to_srgb(profile, image) ? Profile::Kind::Other : Profile::Kind::Unusable};
}

Pixels convert_to_srgb(const Image& image, std::size_t threads) {
  const TransformHandle transform = transform_to_srgb(open_profile(image), image);
  PixelLayout layout = image.pixels.layout;
  if (image.cmyk) layout.channels = 3;
  Pixels result(layout);
  parallel_for(layout.height, threads, [&](std::size_t y) {
    if (transform) {
      cmsDoTransform(transform.get(), image.pixels.row(y).data(), result.row(y).data(),
                     narrow<cmsUInt32Number>(layout.width));
    } else {
      (layout.depth == Depth::U8 ? subtract_ink<std::uint8_t> : subtract_ink<std::uint16_t>)(image.pixels.row(y),
                                                                                             result.row(y));
    }
  });
  return result;
}

Matrix inverse_of(const Matrix& matrix) {
  const auto at = [&](std::size_t row, std::size_t column) { return matrix.at(row % 3).at(column % 3); };
  const auto cofactor = [&](std::size_t row, std::size_t column) {
    return at(row + 1, column + 1) * at(row + 2, column + 2) - at(row + 1, column + 2) * at(row + 2, column + 1);
  };
  const double determinant = at(0, 0) * cofactor(0, 0) + at(0, 1) * cofactor(0, 1) + at(0, 2) * cofactor(0, 2);
  Matrix inverse{};
  for (std::size_t i = 0; i < 9; ++i) inverse.at(i / 3).at(i % 3) = cofactor(i % 3, i / 3) / determinant;
  return inverse;
}

}  // namespace gpuc::image
