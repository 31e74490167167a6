#pragma once

#include <memory>
#include <stop_token>

#include "gpu/context.hpp"
#include "pendulum/drawing.hpp"
#include "pendulum/schedule.hpp"

namespace gpuc::pendulum {

struct IntegratorOptions {
  /// Lets a pendulum stand still once it has flipped.
  bool stop_at_flip = false;
  std::stop_token stop;
  /// Told of steps as they are taken, summed over the pendulums, from any thread. Optional.
  std::function<void(std::size_t)> progress;
};

/// Pendulums in motion, kept where they are computed.
class Integrator {
 public:
  virtual ~Integrator() = default;

  /// The result is the same however the steps are cut into legs.
  virtual void advance(const Leg& leg) = 0;
  virtual const States& states() = 0;
  /// Adds to the ink. `first` is where these pendulums start in the ensemble.
  virtual void draw(std::size_t first, const Easel& easel, Ink& ink) = 0;
};

std::unique_ptr<Integrator> integrator_on_cpu(States states, IntegratorOptions options);

/// If the states do not fit on the device, they visit it a part at a time.
std::unique_ptr<Integrator> integrator_on_device(const Context& gpu, States states, IntegratorOptions options);

}  // namespace gpuc::pendulum
