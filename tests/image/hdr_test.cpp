// PQ and HLG, against the formulas of BT.2100 and docs/colour.md.

#include <algorithm>
#include <cmath>

#include "image/render.hpp"

namespace gpuc::test {
namespace {

// In units of 203 cd/m2, with the primaries of BT.2020.
Rgb displayed(Rgb signal, std::uint8_t transfer) {
  for (double& e : signal) {
    const double p = std::pow(e, 1 / 78.84375);
    const double pq = 10000 * std::pow(std::max(p - 0.8359375, 0.0) / (18.8515625 - 18.6875 * p), 1 / 0.1593017578125);
    const double hlg = e <= 0.5 ? e * e / 3 : (std::exp((e - 0.55991073) / 0.17883277) + 0.28466892) / 12;
    e = transfer == Cicp::pq ? pq : hlg;
  }
  const double gain = transfer == Cicp::pq ? 1 : 1000 * std::pow(dot(signal, {0.2627, 0.6780, 0.0593}), 0.2);
  return {signal[0] * gain / 203, signal[1] * gain / 203, signal[2] * gain / 203};
}

Rgb from_bt2020(const Rgb& c) {
  return {dot(c, {1.660491, -0.587641, -0.072850}), dot(c, {-0.124550, 1.132900, -0.008349}),
          dot(c, {-0.018151, -0.100579, 1.118730})};
}

Rgb tone_mapped(Rgb c, double peak) {
  const double m = std::ranges::max(c);
  const double t = 2 * m - 1;
  const double w = 2 * peak - 1;
  const double gain = m <= 0.5 ? 1 : std::min(0.5 + 0.5 * t * (1 + t / (w * w)) / (1 + t), 1.0) / m;
  for (double& value : c) value = srgb_encode(clamped(value * gain));
  return c;
}

TEST_ON_BOTH_PATHS("HDR is tone-mapped for integers, and kept as light in floats") {
  const Picture input = Picture::random({64, 50, 4, Depth::U16});
  struct Case {
    std::uint8_t transfer;
    std::optional<double> declared_nits;
    double peak_nits;
  };
  for (const Case& hdr : {Case{Cicp::pq, {}, 10000}, Case{Cicp::pq, 600, 600}, Case{Cicp::hlg, {}, 1000}}) {
    CAPTURE(hdr.peak_nits);
    const RenderSetup setup{.metadata = {.cicp = Cicp{Cicp::bt2020, hdr.transfer}, .peak_nits = hdr.declared_nits}};
    const Picture light = map_colours(input, [&](Rgb c) { return from_bt2020(displayed(c, hdr.transfer)); });
    const Picture wanted = map_colours(light, [&](Rgb c) { return tone_mapped(c, hdr.peak_nits / 203); });
    CHECK(distance(render(input, "", setup), wanted) <= 8);
    CHECK(distance(render(input, "--depth 8", setup), wanted) <= tolerance(Depth::U8));
    CHECK(distance(render(input, "--depth 32", setup), light) <= 1e-3);
  }
}

TEST_CASE("HDR's diffuse white is a light grey, and its mid-tones are unchanged") {
  // 26 and 203 cd/m2 are BT.2408's grey card and white.
  const Picture greys = Picture::of({2, 1, 1, Depth::U16}, {0.38 * 65535, 0.5807 * 65535});
  const Picture got = render(greys, "--depth 8", {.metadata = {.cicp = Cicp{Cicp::bt2020, Cicp::pq}}});
  CHECK(distance(got, Picture::of({2, 1, 1}, {100, 225})) <= 1.001);
}

}  // namespace
}  // namespace gpuc::test
