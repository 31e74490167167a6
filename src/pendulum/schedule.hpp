#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

namespace gpuc::pendulum {

/// Consecutive steps of one size.
struct Leg {
  std::size_t first = 0;
  std::size_t steps = 0;
  double size = 0;
  double dt = 0;  ///< The size of all that came before.
};

/// The steps from time 0 to `time`. If that is not a whole number of them, the last is shorter.
struct Schedule {
  static constexpr double most_steps = UINT32_MAX;

  double time = 10;
  double dt = 0.001;

  /// Allows for a quotient that rounding has left just short.
  std::size_t whole_steps_in(double seconds) const { return static_cast<std::size_t>(seconds / dt * (1 + 1e-14)); }
  std::size_t steps() const { return static_cast<std::size_t>(std::ceil(time / dt * (1 - 1e-14))); }
  double time_at(std::size_t step) const { return step == steps() ? time : static_cast<double>(step) * dt; }

  std::vector<Leg> legs(std::size_t from, std::size_t to) const {
    const std::size_t whole = std::min(to, whole_steps_in(time));
    std::vector<Leg> legs;
    if (from < whole) legs.push_back({from, whole - from, dt, dt});
    if (from < to && whole < to) legs.push_back({whole, 1, time - time_at(whole), dt});
    return legs;
  }
};

}  // namespace gpuc::pendulum
