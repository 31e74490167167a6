#include "pendulum/verify.hpp"

#include "pendulum/rk4.hpp"

namespace gpuc::pendulum {
namespace {

using Exact = long double;

Variables<Exact> reference(const Release& start, const Physics& physics, const StepRange& range) {
  const auto [coupling, fall, inertia] = physics.equations(start.lengths);
  const Coefficients<Exact> k{
      {coupling[0], coupling[1]}, {fall[0], fall[1]}, {inertia[0], inertia[1]}, physics.damping};
  Variables<Exact> now{start.motion[0], start.motion[1], start.motion[2], start.motion[3], 0};
  for (std::size_t step = 0; step < range.steps; ++step) {
    const Variables<Exact> change = rk4_change(k, now, Exact{range.size}, [&](std::size_t arm, Exact turn) {
      return Direction<Exact>{std::sin(now.at(arm) + turn), std::cos(now.at(arm) + turn)};
    });
    std::ranges::transform(now, change, now.begin(), std::plus());
  }
  return now;
}

// In radians a second. It is the scale of the angular speeds, and also of the rate at which errors grow.
double characteristic_rate(const Release& start, const Physics& physics) {
  const Equations equations = physics.equations(start.lengths);
  const double spare = std::max(equations.energy(start.motion), 0.0) + equations.depth();
  const double slack = 1 - equations.coupling[0] * equations.coupling[1];
  return std::max(std::sqrt(2 * spare / std::ranges::min(equations.inertia) / slack), 1e-9);
}

}  // namespace

Verification verify(const std::vector<Release>& starts, const Physics& physics, DType dtype, double dt,
                    const IntegratorFactory& make) {
  constexpr double radians = 3;
  constexpr double most_steps = 500;
  double fastest_rate = 0;
  for (const Release& start : starts) fastest_rate = std::max(fastest_rate, characteristic_rate(start, physics));
  const StepRange range{0, static_cast<std::size_t>(std::clamp(radians / fastest_rate / dt, 1.0, most_steps)), dt, dt};

  const std::unique_ptr<Integrator> integrator =
      make(States(dtype, physics, starts.size(), [&](std::size_t i) { return starts[i]; }));
  integrator->advance(range);
  Verification result{starts.size(), range.steps, 0, dtype == DType::F64 ? 1e-8 : 2e-5};
  for (std::size_t i = 0; i < starts.size(); ++i) {
    const Variables<Exact> wanted = reference(starts[i], physics, range);
    const Motion got = integrator->states()[i].motion;
    for (std::size_t part = 0; part < got.size(); ++part) {
      const double error =
          static_cast<double>(std::abs(got.at(part) - wanted.at(part))) / (part < 2 ? 1 : fastest_rate);
      result.max_error =
          std::isnan(error) ? std::numeric_limits<double>::infinity() : std::max(result.max_error, error);
    }
  }
  return result;
}

}  // namespace gpuc::pendulum
