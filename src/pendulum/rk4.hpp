#pragma once

#include <array>

// One step of the classical Runge-Kutta method on the host, free of branches so that a loop over pendulums vectorises.
namespace gpuc::pendulum {

template <class Real>
struct Direction {
  Real sine;
  Real cosine;
};

/// Equations, and the damping, in the working type.
template <class Real>
struct Coefficients {
  std::array<Real, 2> coupling;
  std::array<Real, 2> fall;
  std::array<Real, 2> inertia;
  Real damping;
};

/// The two angles, their rates, and the heat.
template <class Real>
using Variables = std::array<Real, 5>;

template <class Real>
Variables<Real> rates(const Coefficients<Real>& k, Direction<Real> upper, Direction<Real> lower, Real speed1,
                      Real speed2) {
  const Real sine = upper.sine * lower.cosine - upper.cosine * lower.sine;
  const Real cosine = upper.cosine * lower.cosine + upper.sine * lower.sine;
  const Real link1 = k.coupling[0] * cosine;
  const Real link2 = k.coupling[1] * cosine;
  const Real force1 = -k.coupling[0] * sine * speed2 * speed2 - k.fall[0] * upper.sine;
  const Real force2 = k.coupling[1] * sine * speed1 * speed1 - k.fall[1] * lower.sine;
  const Real share = 1 / (1 - link1 * link2);
  return {speed1, speed2, (force1 - link1 * force2) * share - k.damping * speed1,
          (force2 - link2 * force1) * share - k.damping * speed2,
          k.damping *
              (k.inertia[0] * speed1 * (speed1 + link1 * speed2) + k.inertia[1] * speed2 * (speed2 + link2 * speed1))};
}

/// What a step of size `h` adds to `now`. `direction(arm, turn)` is that of the arm's angle plus `turn`.
template <class Real, class Directions>
Variables<Real> rk4_change(const Coefficients<Real>& k, const Variables<Real>& now, Real h,
                           const Directions& direction) {
  const auto stage = [&](const Variables<Real>& slope, Real reach) {
    return rates(k, direction(0, reach * slope[0]), direction(1, reach * slope[1]), now[2] + reach * slope[2],
                 now[3] + reach * slope[3]);
  };
  const Variables<Real> first = stage({}, 0);
  const Variables<Real> second = stage(first, h / 2);
  const Variables<Real> third = stage(second, h / 2);
  const Variables<Real> fourth = stage(third, h);
  Variables<Real> change{};
  for (std::size_t i = 0; i < change.size(); ++i)
    change[i] = h / 6 * (first[i] + 2 * (second[i] + third[i]) + fourth[i]);
  return change;
}

}  // namespace gpuc::pendulum
