#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

namespace gpuc::pendulum {

/// Consecutive steps of one size.
struct StepRange {
  std::size_t first = 0;
  std::size_t steps = 0;
  double size = 0;  ///< Of each of these steps, in seconds.
  double dt = 0;    ///< Of each earlier step, so the range starts at the time `first * dt`.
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

  /// The steps from `from` up to `to`: those of full size, and then the shorter last one if it is among them.
  std::vector<StepRange> ranges(std::size_t from, std::size_t to) const {
    const std::size_t whole = std::min(to, whole_steps_in(time));
    std::vector<StepRange> ranges;
    if (from < whole) ranges.push_back({from, whole - from, dt, dt});
    if (from < to && whole < to) ranges.push_back({whole, 1, time - time_at(whole), dt});
    return ranges;
  }
};

}  // namespace gpuc::pendulum
