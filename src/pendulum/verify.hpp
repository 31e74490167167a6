#pragma once

#include "pendulum/integrator.hpp"

namespace gpuc::pendulum {

struct Verification {
  std::size_t checked = 0;
  std::size_t steps = 0;
  double max_error = 0;  ///< In an angle, or in a rate over the largest that the pendulum's energy allows.
  double tolerance = 0;
};

using IntegratorFactory = std::function<std::unique_ptr<Integrator>(States)>;

/// Compares a short run from each start with RK4 in long double. The motion is chaotic, so any two long runs diverge.
Verification verify(const std::vector<Release>& starts, const Physics& physics, DType dtype, double dt,
                    const IntegratorFactory& make);

}  // namespace gpuc::pendulum
