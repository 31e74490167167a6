#pragma once

#include <functional>

#include "array/array.hpp"
#include "pendulum/ensemble.hpp"

namespace gpuc::pendulum {

/// All that is known of one pendulum. shaders/pendulum/state.glsl has the same layout.
template <class Real>
struct State {
  std::array<Real, 4> motion;  ///< The angles started within half a turn of zero.
  std::array<Real, 4> carry;   ///< The compensation of Kahan summation: what rounding has left out of `motion`.
  std::array<Real, 2> lengths;
  std::array<Real, 2> turns;  ///< The whole turns that were taken off the angles at the start.
  Real heat;                  ///< The energy that damping has taken.
  Real heat_carry;
  Real start_energy;
  Real flip_time;  ///< Negative until there is one.
};

/// A State as it is reported: in float64, with its carries and whole turns added back.
struct Reading {
  Motion motion;
  Pair lengths;
  double energy;
  double drift;  ///< The energy gained or lost by error, over the depth of the well or the start's energy if larger.
  double flip_time;  ///< NaN if there is none.
};

/// The states of some pendulums in host memory, in f32 or f64. Several threads may read them at once.
class States {
 public:
  static constexpr std::size_t fields = sizeof(State<float>) / sizeof(float);

  States(DType dtype, const Physics& physics, std::size_t count, const std::function<Release(std::size_t)>& release);

  DType dtype() const { return array_.dtype(); }
  const Physics& physics() const { return physics_; }
  std::size_t size() const { return array_.shape()[0]; }
  MutableBytes bytes() { return array_.bytes(); }
  ByteView bytes() const { return array_.bytes(); }

  Reading operator[](std::size_t index) const;
  /// Returns the largest energy drift, which is infinite if any pendulum has blown up.
  /// `visit` is optional. It is called for each pendulum, from several threads at once.
  double survey(const std::function<void(std::size_t, const Reading&)>& visit) const;

 private:
  Physics physics_;
  Array array_;
};

}  // namespace gpuc::pendulum
