#pragma once

#include <optional>
#include <vector>

#include "pendulum/physics.hpp"

namespace gpuc::pendulum {

/// Evenly spaced values, with both ends among them.
struct Spread {
  double first = 0;
  double last = first;

  double at(std::size_t index, std::size_t count) const;
};

struct Grid {
  std::size_t width = 0;
  std::size_t height = 0;
};

/// The limit on an initial angle or angular speed. Up to it, f32 can count whole turns exactly.
constexpr double largest_start = 1e7;

/// The initial conditions of one pendulum.
struct Release {
  Motion motion;
  Pair lengths;
};

/// The initial conditions of all the pendulums. They are worked out on demand, so a large ensemble takes no memory.
struct Ensemble {
  std::size_t count = 0;
  std::array<Spread, 2> angles;
  std::array<Spread, 2> lengths{{{1}, {1}}};
  std::optional<Grid> grid;     ///< One pendulum for each pixel, in rows from the top. The second angle rises upwards.
  std::vector<Motion> motions;  ///< If there are any, they take the place of the angles.

  Release at(std::size_t index) const;
  /// The farthest that a tip gets from the pivot.
  double reach() const;
};

}  // namespace gpuc::pendulum
