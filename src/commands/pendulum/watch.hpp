#pragma once

#include "commands/pendulum/experiment.hpp"

namespace gpuc::pendulum {

/// Animates the ensemble, or a grid's flip map, until the time is up or q is pressed. Returns the energy drift by then.
double watch(Experiment experiment, const LiveOptions& options, const Job& job);

}  // namespace gpuc::pendulum
