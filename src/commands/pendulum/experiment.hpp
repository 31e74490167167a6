#pragma once

#include "commands/pendulum.hpp"
#include "pendulum/swarm.hpp"

namespace gpuc::pendulum {

/// A run of the ensemble, from `begin` up to `end`.
struct Block {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::vector<std::size_t> members;  ///< For a flip map, the only ones that are in the swarm.
  std::unique_ptr<Swarm> swarm;      ///< Null if that is none.

  void advance(const Schedule& schedule, std::size_t from, std::size_t to) const;
};

/// What the options ask to have simulated, and where.
class Experiment {
 public:
  /// Reads --init, and waits for the device.
  Experiment(const PendulumOptions& options, Job& job);

  std::unique_ptr<Swarm> swarm_of(States states, SwarmOptions options) const;
  /// With `options.stop_at_flip`, those that cannot flip are left out.
  Block release(std::size_t begin, std::size_t end, SwarmOptions options) const;

  Physics physics;
  Schedule schedule;
  DType dtype;
  Ensemble ensemble;
  std::optional<Context> gpu;  ///< None for the CPU.
};

}  // namespace gpuc::pendulum
