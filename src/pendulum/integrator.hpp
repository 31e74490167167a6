#pragma once

#include <memory>
#include <stop_token>

#include "gpu/context.hpp"
#include "pendulum/drawing.hpp"
#include "pendulum/schedule.hpp"

namespace gpuc::pendulum {

struct IntegratorOptions {
  /// Only flip times are wanted, so a pendulum need not be integrated once it has flipped.
  bool stop_at_flip = false;
  std::stop_token stop;
  /// Told of steps as they are taken, summed over the pendulums, from any thread. Optional.
  std::function<void(std::size_t)> progress;
};

/// Owns the states of some pendulums, on the host or on the device, and advances them by RK4.
/// For one thread at a time.
class Integrator {
 public:
  virtual ~Integrator() = default;

  /// The result is the same however the steps are cut into ranges.
  virtual void advance(const StepRange& range) = 0;
  /// Downloads them if they have changed. The reference is up to date until the next advance().
  virtual const States& states() = 0;
  /// Adds their dots to `sums`. `first` is where these pendulums start in the ensemble.
  virtual void draw(std::size_t first, const Viewport& viewport, AccumulationBuffer& sums) = 0;
};

std::unique_ptr<Integrator> integrator_on_cpu(States states, IntegratorOptions options);

/// If the states do not fit on the device, they are uploaded a part at a time.
std::unique_ptr<Integrator> integrator_on_device(const Context& gpu, States states, IntegratorOptions options);

}  // namespace gpuc::pendulum
