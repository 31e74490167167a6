#pragma once

#include <string>
#include <vector>

#include "support/sandbox.hpp"

namespace gpuc::test {

/// One row of the command's output, in the order of its columns.
struct PendulumRow {
  double theta1, theta2, omega1, omega2, x1, y1, x2, y2, energy, flip_time;
};

/// What `gpuc pendulum` gives for these arguments, which are split at spaces.
std::vector<PendulumRow> simulate(const Sandbox& box, const std::string& arguments);

}  // namespace gpuc::test
