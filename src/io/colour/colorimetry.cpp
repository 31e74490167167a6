#include "io/colour/colorimetry.hpp"

#include <algorithm>
#include <cmath>

namespace gpuc {
namespace {

Matrix3 rgb_to_xyz(const Primaries& primaries) {
  const auto& [r, g, b, white] = primaries;
  const Matrix3 unscaled{{{r.x, g.x, b.x}, {r.y, g.y, b.y}, {1 - r.x - r.y, 1 - g.x - g.y, 1 - b.x - b.y}}};
  return product_of(unscaled, diagonal(product_of(inverse_of(unscaled), white.xyz())));
}

}  // namespace

std::optional<Primaries> Primaries::from(std::span<const double> numbers) {
  if (numbers.size() != 8) return std::nullopt;
  if (!std::ranges::all_of(numbers, [](double number) { return std::abs(number) <= 2; })) return std::nullopt;
  const auto point = [&](std::size_t i) { return Chromaticity{numbers[2 * i], numbers[2 * i + 1]}; };
  const Primaries given{point(0), point(1), point(2), point(3)};
  const auto& [r, g, b, w] = given;
  const double twice_the_area = std::abs((g.x - r.x) * (b.y - r.y) - (b.x - r.x) * (g.y - r.y));
  return twice_the_area > 0.001 && w.could_be_white() ? std::optional(given) : std::nullopt;
}

bool Primaries::are_srgb() const {
  const auto near = [](const Chromaticity& a, const Chromaticity& b) {
    return std::hypot(a.x - b.x, a.y - b.y) < 0.002;
  };
  const Primaries& srgb = srgb_primaries;
  return near(red, srgb.red) && near(green, srgb.green) && near(blue, srgb.blue) && near(white, srgb.white);
}

Matrix3 Primaries::to_srgb() const { return product_of(xyz_to_srgb(white), rgb_to_xyz(*this)); }

Matrix3 xyz_to_srgb(const Chromaticity& white) {
  constexpr Matrix3 to_cones{{{0.8951, 0.2664, -0.1614}, {-0.7502, 1.7135, 0.0367}, {0.0389, -0.0685, 1.0296}}};
  const Triple from = product_of(to_cones, white.xyz());
  const Triple to = product_of(to_cones, d65.xyz());
  const Matrix3 gains = diagonal({to[0] / from[0], to[1] / from[1], to[2] / from[2]});
  const Matrix3 adaptation = product_of(inverse_of(to_cones), product_of(gains, to_cones));
  return product_of(inverse_of(rgb_to_xyz(srgb_primaries)), adaptation);
}

Colorimetry Colorimetry::with_gamma(const std::optional<Primaries>& primaries, const Triple& gammas) {
  Colorimetry result{primaries.value_or(srgb_primaries)};
  const bool is_given = std::ranges::all_of(gammas, [](double gamma) { return gamma >= 0.1 && gamma <= 10; });
  const bool is_usual = std::ranges::all_of(gammas, [](double gamma) { return std::abs(gamma - 2.2) < 0.03; });
  if (is_given && !(is_usual && result.primaries.are_srgb())) result.curves = {{{gammas[0]}, {gammas[1]}, {gammas[2]}}};
  return result;
}

}  // namespace gpuc
