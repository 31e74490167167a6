#include "io/colour/tone_curve.hpp"

#include <algorithm>
#include <cmath>

namespace gpuc {
namespace {

double positive_power(double base, double exponent) { return base > 0 ? std::pow(base, exponent) : 0; }

}  // namespace

ToneCurve ToneCurve::tabulate(const std::function<double(double)>& function) {
  constexpr int steps = 16 * 255;  // So that each 8-bit level has an entry of its own.
  ToneCurve curve;
  for (int i = 0; i <= steps; ++i) curve.table.push_back(static_cast<float>(function(static_cast<double>(i) / steps)));
  return curve;
}

double ToneCurve::evaluate(double x) const {
  if (table.empty()) return x >= d ? positive_power(a * x + b, g) + e : c * x + f;
  const double place = x * static_cast<double>(table.size() - 1);
  const std::size_t below = std::min(static_cast<std::size_t>(place), table.size() - 2);
  return std::lerp<double, double, double>(table[below], table[below + 1], place - static_cast<double>(below));
}

double ToneCurve::invert(double y) const {
  if (table.empty()) {
    if (y > evaluate(d)) return (positive_power(y - e, 1 / g) - b) / a;
    return c > 0 ? std::min((y - f) / c, d) : 0;
  }
  const auto above = std::lower_bound(table.begin() + 1, table.end() - 1, y);
  const double from = *(above - 1);
  const double within = *above > from ? std::clamp((y - from) / (*above - from), 0.0, 1.0) : 0;
  return (static_cast<double>(above - table.begin() - 1) + within) / static_cast<double>(table.size() - 1);
}

double ToneCurve::distance_from(const ToneCurve& other) const {
  double distance = 0;
  for (int level = 0; level <= 255; level += 5) {
    distance = std::max(distance, std::abs(evaluate(level / 255.0) - other.evaluate(level / 255.0)));
  }
  return distance;
}

}  // namespace gpuc
