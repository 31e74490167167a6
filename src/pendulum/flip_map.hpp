#pragma once

#include "pendulum/schedule.hpp"
#include "pendulum/states.hpp"

namespace gpuc::pendulum {

/// Colours for flip times: light for early, darker with the logarithm of the time, and black for none.
class FlipColours {
 public:
  FlipColours(const Physics& physics, const Ensemble& ensemble, const Schedule& schedule);

  std::array<std::uint8_t, 3> of(double flip_time) const;

 private:
  double earliest_;
  double latest_;
};

/// Those from `begin` up to `end` that have the energy to flip.
std::vector<std::size_t> able_to_flip(const Physics& physics, const Ensemble& ensemble, std::size_t begin,
                                      std::size_t end);

}  // namespace gpuc::pendulum
