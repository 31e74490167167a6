#include "io/colour/icc.hpp"

#include <algorithm>
#include <cmath>

#include "base/byte_reader.hpp"
#include "base/checked.hpp"
#include "base/fail.hpp"

namespace gpuc {
namespace {

using CurveHandle = std::unique_ptr<cmsToneCurve, decltype(&cmsFreeToneCurve)>;

// Little CMS has no way to give a curve's parameters, or code points, that all its versions share.
Bytes raw_tag(const ProfileHandle& profile, cmsTagSignature tag) {
  Bytes raw(cmsReadRawTag(profile.get(), tag, nullptr, 0));
  cmsReadRawTag(profile.get(), tag, raw.data(), narrow<cmsUInt32Number>(raw.size()));
  return raw;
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

CurveHandle build_curve(const ToneCurve& k) {
  constexpr int all_parameters = 5;
  const std::array parameters{k.g, k.a, k.b, k.c, k.d, k.e, k.f};
  const bool is_power = k.a == 1 && k.b == 0 && k.d == 0 && k.e == 0;
  std::vector<std::uint16_t> table(k.table.size());
  std::ranges::transform(k.table, table.begin(),
                         [](float light) { return static_cast<std::uint16_t>(std::lround(light * 65535)); });
  cmsToneCurve* curve =
      table.empty() ? cmsBuildParametricToneCurve(nullptr, is_power ? 1 : all_parameters, parameters.data())
                    : cmsBuildTabulatedToneCurve16(nullptr, narrow<cmsUInt32Number>(table.size()), table.data());
  if (!curve) throw std::bad_alloc();
  return {curve, cmsFreeToneCurve};
}

Bytes save_profile(const ProfileHandle& profile) {
  cmsUInt32Number size = 0;
  const std::unique_ptr<cmsMLU, decltype(&cmsMLUfree)> name(cmsMLUalloc(nullptr, 1), cmsMLUfree);
  cmsMLUsetASCII(name.get(), "en", "US", "Colour space of the source file");
  if (profile) cmsWriteTag(profile.get(), cmsSigProfileDescriptionTag, name.get());
  if (!profile || cmsSaveProfileToMem(profile.get(), nullptr, &size) == 0) fail("its colour space is impossible");
  Bytes icc(size);
  cmsSaveProfileToMem(profile.get(), icc.data(), &size);
  // Little CMS stamps it with the time, which would make each run's output differ.
  constexpr std::size_t date_offset = 24;
  constexpr std::array<std::uint8_t, 12> start_of_2000{0x07, 0xd0, 0, 1, 0, 1};
  std::ranges::copy(start_of_2000, &icc.at(date_offset));
  return icc;
}

}  // namespace

ProfileHandle open_profile(ByteView icc) {
  return {icc.empty() ? nullptr : cmsOpenProfileFromMem(icc.data(), narrow<cmsUInt32Number>(icc.size())),
          cmsCloseProfile};
}

std::string description_of(const ProfileHandle& profile) {
  std::array<char, 256> text{};
  cmsGetProfileInfoASCII(profile.get(), cmsInfoDescription, "en", "US", text.data(), text.size() - 1);
  return text.data();
}

ToneCurve read_curve(const ProfileHandle& profile, cmsTagSignature tag) {
  const Bytes raw = raw_tag(profile, tag);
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

std::optional<Cicp> read_cicp(const ProfileHandle& profile) {
  constexpr auto cicp_tag = static_cast<cmsTagSignature>(0x63696370);
  const Bytes raw = raw_tag(profile, cicp_tag);
  if (raw.size() < 12) return std::nullopt;
  return Cicp{.primaries_code = raw[8], .transfer_code = raw[9], .full_range = raw[11] != 0};
}

Bytes make_rgb_profile(const Primaries& primaries, const ToneCurves& curves) {
  const auto point = [](const Chromaticity& c) { return cmsCIExyY{c.x, c.y, 1}; };
  const cmsCIExyY white = point(primaries.white);
  const cmsCIExyYTRIPLE corners{point(primaries.red), point(primaries.green), point(primaries.blue)};
  const std::array owned{build_curve(curves[0]), build_curve(curves[1]), build_curve(curves[2])};
  const std::array borrowed{owned[0].get(), owned[1].get(), owned[2].get()};
  return save_profile({cmsCreateRGBProfile(&white, &corners, borrowed.data()), cmsCloseProfile});
}

Bytes make_grey_profile(const ToneCurve& curve) {
  return save_profile({cmsCreateGrayProfile(cmsD50_xyY(), build_curve(curve).get()), cmsCloseProfile});
}

}  // namespace gpuc
