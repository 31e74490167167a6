#include "io/colour/cicp.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace gpuc {
namespace {

std::optional<Primaries> primaries_coded(std::uint8_t code) {
  constexpr Chromaticity illuminant_c{0.310, 0.316};
  constexpr Primaries smpte170{{0.630, 0.340}, {0.310, 0.595}, {0.155, 0.070}, d65};
  static const std::map<std::uint8_t, Primaries> table{
      {Cicp::bt709, srgb_primaries},
      {4, {{0.67, 0.33}, {0.21, 0.71}, {0.14, 0.08}, illuminant_c}},  // BT.470 M
      {5, {{0.64, 0.33}, {0.29, 0.60}, {0.15, 0.06}, d65}},           // BT.470 B and G
      {6, smpte170},
      {7, smpte170},
      {8, {{0.681, 0.319}, {0.243, 0.692}, {0.145, 0.049}, illuminant_c}},  // Film
      {Cicp::bt2020, {{0.708, 0.292}, {0.170, 0.797}, {0.131, 0.046}, d65}},
      {10, {{1, 0}, {0, 1}, {0, 0}, {1.0 / 3, 1.0 / 3}}},                      // XYZ
      {11, {{0.680, 0.320}, {0.265, 0.690}, {0.150, 0.060}, {0.314, 0.351}}},  // DCI P3
      {12, {{0.680, 0.320}, {0.265, 0.690}, {0.150, 0.060}, d65}},             // Display P3
      {22, {{0.630, 0.340}, {0.295, 0.605}, {0.155, 0.077}, d65}},             // EBU 3213
  };
  const auto found = table.find(code);
  return found == table.end() ? std::nullopt : std::optional(found->second);
}

// The constants are those of BT.2100.
double pq_to_light(double signal) {
  const double root = std::pow(signal, 32.0 / 2523);
  const double ratio = std::max(root - 107.0 / 128, 0.0) / (2413.0 / 128 - 2392.0 / 128 * root);
  return std::pow(ratio, 8192.0 / 1305);
}

double hlg_to_light(double signal) {
  if (signal <= 0.5) return signal * signal / 3;
  return (std::exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12;
}

// The inverse of a camera's curve, which is a power of 0.45 with a straight foot.
ToneCurve camera_curve(double gain, double slope, double foot) {
  return {1 / 0.45, 1 / gain, (gain - 1) / gain, 1 / slope, slope * foot};
}

ToneCurve logarithmic_curve(double decades) {
  return ToneCurve::tabulate([&](double signal) { return signal > 0 ? std::pow(10, decades * (signal - 1)) : 0; });
}

std::optional<ToneCurve> curve_coded(std::uint8_t code) {
  switch (code) {
    case 1:  // BT.709, and the standards that share its curve between black and white.
    case 6:
    case 11:
    case 12:
    case 14:
    case 15:
      return camera_curve(1.0992968, 4.5, 0.01805397);
    case 4:
      return ToneCurve{2.2};
    case 5:
      return ToneCurve{2.8};
    case 7:  // SMPTE 240M
      return camera_curve(1.1115, 4, 0.0228);
    case 8:
      return ToneCurve{1};
    case 9:
      return logarithmic_curve(2);
    case 10:
      return logarithmic_curve(2.5);
    case Cicp::srgb:
      return ToneCurve::srgb();
    case Cicp::pq:
      return ToneCurve::tabulate(pq_to_light);
    case 17:  // SMPTE 428
      return ToneCurve::tabulate([](double signal) { return std::min(std::pow(signal, 2.6) * 52.37 / 48, 1.0); });
    case Cicp::hlg:
      return ToneCurve::tabulate(hlg_to_light);
    default:
      return std::nullopt;
  }
}

// Black is at 16 and white at 235, or at those with zeros after them in a deeper sample.
ToneCurve in_narrow_range(const ToneCurve& curve, int bits) {
  const double levels = (std::exp2(bits) - 1) / std::exp2(bits - 8);
  return ToneCurve::tabulate([&](double x) { return curve.evaluate(std::clamp((x * levels - 16) / 219, 0.0, 1.0)); });
}

}  // namespace

std::optional<Colorimetry> Cicp::colorimetry(int bits) const {
  const std::optional<Primaries> primaries = primaries_coded(primaries_code);
  const std::optional<ToneCurve> curve = curve_coded(transfer_code);
  if (!primaries || !curve) return std::nullopt;
  if (transfer_code == Cicp::srgb && full_range) return Colorimetry{*primaries};
  return Colorimetry{*primaries, for_each_channel(full_range ? *curve : in_narrow_range(*curve, bits))};
}

}  // namespace gpuc
