#pragma once

#include <array>

#include "base/names.hpp"

namespace gpuc::pendulum {

enum class Model { Point, Rods, Uncoupled };

constexpr std::array<Named<Model>, 3> models{
    {{"point", Model::Point}, {"rods", Model::Rods}, {"uncoupled", Model::Uncoupled}}};

/// The upper arm's, then the lower one's.
using Pair = std::array<double, 2>;

/// The angles from straight down, then their rates.
using Motion = std::array<double, 4>;

/// With a for an arm's angle, b for the other's, and that arm's coefficients, every model obeys
///
///     a'' + coupling cos(a - b) b'' = -coupling sin(a - b) b'^2 - fall sin(a)
///
/// and then has damping times a' taken from a''.
struct Equations {
  Pair coupling;
  Pair fall;
  Pair inertia;  ///< Each arm's moment of inertia, which its equation has been divided by.

  /// Zero is rest at the height of the pivot.
  double energy(const Motion& motion) const;
  /// How far below zero the energy can go.
  double depth() const { return inertia[0] * fall[0] + inertia[1] * fall[1]; }
  /// Whether there is energy enough for an arm to get over the top.
  bool can_flip(const Motion& motion) const;
};

struct Physics {
  Model model = Model::Point;
  double gravity = 9.81;
  Pair masses{1, 1};
  double damping = 0;  ///< Per second.

  Equations equations(const Pair& lengths) const;
};

}  // namespace gpuc::pendulum
