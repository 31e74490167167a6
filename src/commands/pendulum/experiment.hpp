#pragma once

#include "commands/pendulum.hpp"
#include "pendulum/integrator.hpp"

namespace gpuc::pendulum {

/// The pendulums of the ensemble from `begin` up to `end`, which are integrated together.
struct Block {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::vector<std::size_t> members;        ///< For a flip map, the only pendulums that are integrated.
  std::unique_ptr<Integrator> integrator;  ///< Null if there are none.

  void advance(const Schedule& schedule, std::size_t from, std::size_t to) const;
};

/// What the options ask to have simulated, and where.
class Experiment {
 public:
  /// Reads --init, and waits for the device.
  Experiment(const PendulumOptions& options, Job& job);

  std::unique_ptr<Integrator> integrator_of(States states, IntegratorOptions options) const;
  /// A block at its initial conditions. With `options.stop_at_flip`, pendulums that cannot flip are left out.
  Block release(std::size_t begin, std::size_t end, IntegratorOptions options) const;

  Physics physics;
  Schedule schedule;
  DType dtype;
  Ensemble ensemble;
  std::optional<Context> gpu;  ///< None for the CPU.
};

}  // namespace gpuc::pendulum
