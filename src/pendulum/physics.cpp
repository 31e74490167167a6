#include "pendulum/physics.hpp"

#include <cmath>

namespace gpuc::pendulum {
namespace {

// Of one arm, as if it swung alone, over its inertia.
double own_energy(const Equations& equations, const Motion& motion, std::size_t arm) {
  return motion.at(2 + arm) * motion.at(2 + arm) / 2 - equations.fall.at(arm) * std::cos(motion.at(arm));
}

}  // namespace

double Equations::energy(const Motion& motion) const {
  const double shared = coupling[0] * motion[2] * motion[3] * std::cos(motion[0] - motion[1]);
  return inertia[0] * (own_energy(*this, motion, 0) + shared) + inertia[1] * own_energy(*this, motion, 1);
}

bool Equations::can_flip(const Motion& motion) const {
  if (coupling[0] == 0) return own_energy(*this, motion, 0) >= fall[0] || own_energy(*this, motion, 1) >= fall[1];
  return energy(motion) >= -std::abs(inertia[0] * fall[0] - inertia[1] * fall[1]);
}

Equations Physics::equations(const Pair& lengths) const {
  // Where an arm's own mass is centred, and its moment of inertia, for a length of 1.
  const double centre = model == Model::Rods ? 1.0 / 2 : 1;
  const double moment = model == Model::Rods ? 1.0 / 3 : 1;
  const double hanging = model == Model::Uncoupled ? 0 : masses[1];

  const auto [upper, lower] = lengths;
  const Pair inertia{(masses[0] * moment + hanging) * upper * upper, masses[1] * moment * lower * lower};
  const Pair torque{(masses[0] * centre + hanging) * gravity * upper, masses[1] * centre * gravity * lower};
  const double shared = hanging * centre * upper * lower;
  return {{shared / inertia[0], shared / inertia[1]}, {torque[0] / inertia[0], torque[1] / inertia[1]}, inertia};
}

}  // namespace gpuc::pendulum
