#include "pendulum/flip_map.hpp"

#include "base/parallel.hpp"
#include "io/colour_map.hpp"

namespace gpuc::pendulum {

// An arm takes about the square root of its length over g to fall, so only those that start at the top flip sooner.
FlipColours::FlipColours(const Physics& physics, const Ensemble& ensemble, const Schedule& schedule)
    : earliest_(std::min(std::sqrt(ensemble.reach() / physics.gravity), schedule.time / 8)), latest_(schedule.time) {}

std::array<std::uint8_t, 3> FlipColours::of(double flip_time) const {
  constexpr double used = 0.88;  // The darkest end could not be told from black.
  if (std::isnan(flip_time)) return {};
  return magma.at(1 - used * std::log(flip_time / earliest_) / std::log(latest_ / earliest_));
}

std::vector<std::size_t> able_to_flip(const Physics& physics, const Ensemble& ensemble, std::size_t begin,
                                      std::size_t end) {
  constexpr std::size_t unable = SIZE_MAX;
  std::vector<std::size_t> members(end - begin);
  parallel_ranges(members.size(), 8192, available_threads(), [&](std::size_t from, std::size_t to) {
    for (std::size_t i = from; i < to; ++i) {
      const auto [motion, lengths] = ensemble.at(begin + i);
      members[i] = physics.equations(lengths).can_flip(motion) ? begin + i : unable;
    }
  });
  std::erase(members, unable);
  return members;
}

}  // namespace gpuc::pendulum
