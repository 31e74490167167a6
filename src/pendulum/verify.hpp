#pragma once

#include "pendulum/integrator.hpp"

namespace gpuc::pendulum {

struct Verification {
  std::size_t checked = 0;
  std::size_t steps = 0;
  double max_error = 0;  ///< In an angle, or in a rate over the largest that the pendulum's energy allows.
  double tolerance = 0;
};

using IntegratorMaker = std::function<std::unique_ptr<Integrator>(States)>;

/// Chaos parts any two long runs, so this compares a short stretch from each start with RK4 in long double.
Verification verify(const std::vector<Release>& starts, const Physics& physics, DType dtype, double dt,
                    const IntegratorMaker& make);

}  // namespace gpuc::pendulum
