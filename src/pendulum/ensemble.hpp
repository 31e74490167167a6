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

/// Of an angle or its rate. f32 can still count the turns in it.
constexpr double largest_start = 1e7;

/// How one pendulum starts.
struct Release {
  Motion motion;
  Pair lengths;
};

/// How they all start.
struct Ensemble {
  std::size_t count = 0;
  std::array<Spread, 2> angles;
  std::array<Spread, 2> lengths{{{1}, {1}}};
  std::optional<Grid> grid;     ///< They are a picture's pixels, in rows from the top. The second angle rises upwards.
  std::vector<Motion> motions;  ///< If there are any, they take the place of the angles.

  Release at(std::size_t index) const;
  /// The farthest that a tip gets from the pivot.
  double reach() const;
};

}  // namespace gpuc::pendulum
