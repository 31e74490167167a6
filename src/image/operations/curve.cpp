// A tone curve through the user's points: piecewise cubic Hermite interpolation, which never overshoots them (PCHIP).

#include "base/limits.hpp"
#include "image/operation.hpp"

namespace gpuc::image {
namespace {

struct Knot {
  float x;
  float y;
  float slope = 0;
};

// Fritsch and Butland's harmonic mean inside, and Moler's rule at the ends.
void choose_slopes(std::vector<Knot>& knots) {
  const std::size_t last = knots.size() - 1;
  const auto width = [&](std::size_t i) { return knots[i + 1].x - knots[i].x; };
  const auto secant = [&](std::size_t i) { return (knots[i + 1].y - knots[i].y) / width(i); };
  for (std::size_t i = 1; i < last; ++i) {
    const float before = 2 * width(i) + width(i - 1);
    const float after = width(i) + 2 * width(i - 1);
    if (secant(i - 1) * secant(i) > 0) knots[i].slope = (before + after) / (before / secant(i - 1) + after / secant(i));
  }
  const auto at_end = [&](std::size_t outer, std::size_t inner) {
    const float slope = secant(outer) + (secant(outer) - secant(inner)) * width(outer) / (width(outer) + width(inner));
    return std::clamp(slope, std::min(0.0F, 3 * secant(outer)), std::max(0.0F, 3 * secant(outer)));
  };
  knots[0].slope = last == 1 ? secant(0) : at_end(0, 1);
  knots[last].slope = last == 1 ? secant(0) : at_end(last - 1, last - 2);
}

std::vector<Knot> parse_curve(std::string_view text) {
  constexpr float least_gap = 1e-4F;
  std::vector<Knot> knots;
  for (const std::string_view point : split(text, ',')) {
    const std::vector<std::string_view> terms = split(point, ':');
    const double x = parse_number(trim(terms.front())).value_or(-1);
    const double y = parse_number(trim(terms.back())).value_or(-1);
    if (terms.size() != 2 || x != to_unit(x) || y != to_unit(y))
      fail_usage("expected points IN:OUT from 0 to 1, such as 0:0,0.25:0.2,1:1, not '{}'", point);
    if (!knots.empty() && x < knots.back().x + least_gap)
      fail_usage("'{}' does not lie to the right of the point before it", point);
    if (knots.size() == max_curve_knots) fail_usage("a curve has at most {} points", max_curve_knots);
    knots.push_back({static_cast<float>(x), static_cast<float>(y)});
  }
  if (knots.front().x >= least_gap) knots.insert(knots.begin(), {0, 0});
  if (knots.back().x <= 1 - least_gap) knots.push_back({1, 1});
  choose_slopes(knots);
  return knots;
}

template <class Real>
Real along_curve(std::span<const Knot> knots, Real value) {
  const Real x = to_unit(value);
  std::size_t i = 0;
  while (i + 2 < knots.size() && x >= knots[i + 1].x) ++i;
  const Knot& from = knots[i];
  const Knot& to = knots[i + 1];
  const Real width = Real(to.x) - from.x;
  const Real t = to_unit((x - from.x) / width);
  return from.y + (Real(to.y) - from.y) * t * t * (3 - 2 * t) +
         width * t * (1 - t) * (from.slope * (1 - t) - to.slope * t);
}

class Curve final : public Operation {
 public:
  Curve() : Operation({.order = 42, .colour_only = true}) {}

  std::vector<Parameter*> parameters() override { return {&knots_}; }

  void plan(Plan& plan) const override {
    if (!knots_.given()) return;
    std::vector<float> values = parameters_of(knots_->size());
    for (const Knot& knot : *knots_) values = parameters_of(values, knot.x, knot.y, knot.slope);
    const auto cpu_path = [knots = *knots_]<class Real>(const Run<Real>& run) {
      run.map_colours([&](Real value) { return along_curve(knots, value); });
    };
    plan.add(make_step(Step::shader_in("curve", "curve", std::move(values)), cpu_path, Step::Scope::Channel),
             plan.stored(), plan.stored());
  }

 private:
  Setting<std::vector<Knot>> knots_{
      {"curve", Parameter::Kind::Text, "IN:OUT,...", "A smooth tone curve through these points, from 0 to 1"},
      {},
      parse_curve};
};

}  // namespace

std::unique_ptr<Operation> make_curve() { return std::make_unique<Curve>(); }

}  // namespace gpuc::image
