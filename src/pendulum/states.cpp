#include "pendulum/states.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "base/checked.hpp"
#include "base/parallel.hpp"

namespace gpuc::pendulum {
namespace {

constexpr double full_turn = 2 * std::numbers::pi;
constexpr std::size_t grain = 8192;

template <class Real>
State<Real> state_of(Release release, const Physics& physics) {
  State<Real> state{.flip_time = -1};
  for (std::size_t arm = 0; arm < 2; ++arm) {
    state.lengths[arm] = static_cast<Real>(release.lengths[arm]);
    state.turns[arm] = static_cast<Real>(std::nearbyint(release.motion[arm] / full_turn));
    release.motion[arm] -= full_turn * state.turns[arm];
  }
  for (std::size_t i = 0; i < 4; ++i) {
    state.motion[i] = static_cast<Real>(release.motion[i]);
    state.carry[i] = static_cast<Real>(release.motion[i] - state.motion[i]);
  }
  state.start_energy =
      static_cast<Real>(physics.equations({state.lengths[0], state.lengths[1]}).energy(release.motion));
  return state;
}

template <class Real>
Reading reading_of(const State<Real>& state, const Physics& physics) {
  Reading reading{.lengths = {state.lengths[0], state.lengths[1]},
                  .flip_time = state.flip_time >= 0 ? state.flip_time : std::numeric_limits<double>::quiet_NaN()};
  for (std::size_t i = 0; i < 4; ++i) reading.motion[i] = double{state.motion[i]} + state.carry[i];
  const Equations equations = physics.equations(reading.lengths);
  reading.energy = equations.energy(reading.motion);
  const double error = std::abs(reading.energy + state.heat + state.heat_carry - state.start_energy);
  reading.drift = error == 0 ? 0 : error / std::max<double>(equations.depth(), state.start_energy);
  for (std::size_t arm = 0; arm < 2; ++arm) reading.motion[arm] += full_turn * state.turns[arm];
  return reading;
}

}  // namespace

States::States(DType dtype, const Physics& physics, std::size_t count,
               const std::function<Release(std::size_t)>& release)
    : physics_(physics), array_(dtype, {count, fields}) {
  const auto fill = [&]<class Real>(std::span<State<Real>> states) {
    parallel_ranges(count, grain, available_threads(), [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) states[i] = state_of<Real>(release(i), physics);
    });
  };
  if (dtype == DType::F64) {
    fill(mutable_view_as<State<double>>(bytes()));
  } else {
    fill(mutable_view_as<State<float>>(bytes()));
  }
}

Reading States::operator[](std::size_t index) const {
  if (dtype() == DType::F64) return reading_of(view_as<State<double>>(bytes())[index], physics_);
  return reading_of(view_as<State<float>>(bytes())[index], physics_);
}

double States::survey(const std::function<void(std::size_t, const Reading&)>& visit) const {
  std::vector<double> drifts(ceil_div(size(), grain) + 1);
  parallel_ranges(size(), grain, available_threads(), [&](std::size_t begin, std::size_t end) {
    double worst = 0;
    for (std::size_t i = begin; i < end; ++i) {
      const Reading reading = (*this)[i];
      worst = std::isnan(reading.drift) ? std::numeric_limits<double>::infinity() : std::max(worst, reading.drift);
      if (visit) visit(i, reading);
    }
    drifts[begin / grain] = worst;
  });
  return std::ranges::max(drifts);
}

}  // namespace gpuc::pendulum
