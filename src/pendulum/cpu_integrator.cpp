#include <numbers>

#include "base/cancellation.hpp"
#include "base/parallel.hpp"
#include "base/vectorise.hpp"
#include "pendulum/integrator.hpp"
#include "pendulum/rk4.hpp"

namespace gpuc::pendulum {
namespace {

// Adding a number so large that it has no fraction rounds, and unlike nearbyint it vectorises everywhere.
template <class Real>
Real nearest_whole(Real value) {
  constexpr Real large = Real{1.5} / std::numeric_limits<Real>::epsilon();
  return value + large - large;
}

// The Taylor series of the cosine from an even power on, or of the sine over x from an odd one. z is x squared.
template <class Real, int Power>
Real series(Real z, double coefficient = 1) {
  if constexpr (Power > (sizeof(Real) == 4 ? 10 : 19)) {
    return static_cast<Real>(coefficient);
  } else {
    return static_cast<Real>(coefficient) + z * series<Real, Power + 2>(z, -coefficient / ((Power + 1) * (Power + 2)));
  }
}

// As in shaders/pendulum/trigonometry.glsl.
template <class Real>
Direction<Real> direction_of(Real angle, Real extra) {
  // NOLINTBEGIN(modernize-use-std-numbers): it is split into parts whose products are exact.
  constexpr auto pi = sizeof(Real) == 4 ? std::array{3.140625, 9.67502593994140625e-4, 1.509957990978376e-7}
                                        : std::array{3.1415926218032837, 3.1786509424591713e-8, 1.2246467991473532e-16};
  // NOLINTEND(modernize-use-std-numbers)
  const Real half_turns = nearest_whole((angle + extra) * std::numbers::inv_pi_v<Real>);
  const Real x = angle - half_turns * static_cast<Real>(pi[0]) - half_turns * static_cast<Real>(pi[1]) +
                 (extra - half_turns * static_cast<Real>(pi[2]));
  const Real side = 1 - 2 * std::abs(half_turns - 2 * nearest_whole(half_turns / 2));
  return {side * x * series<Real, 1>(x * x), side * series<Real, 0>(x * x)};
}

/// Pendulums that are stepped side by side, one to each lane of the processor's vectors.
template <class Real>
class Pack {
 public:
  static constexpr std::size_t lanes = 16;

  Pack(std::span<State<Real>> states, const Physics& physics)
      : states_(states), damping_(static_cast<Real>(physics.damping)) {
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      const State<Real>& state = states[std::min(lane, states.size() - 1)];
      const Equations equations = physics.equations({state.lengths[0], state.lengths[1]});
      for (std::size_t i = 0; i < heat; ++i) {
        sum_[i][lane] = state.motion[i];
        carry_[i][lane] = state.carry[i];
      }
      sum_[heat][lane] = state.heat;
      carry_[heat][lane] = state.heat_carry;
      for (std::size_t arm = 0; arm < 2; ++arm) {
        coupling_[arm][lane] = static_cast<Real>(equations.coupling[arm]);
        fall_[arm][lane] = static_cast<Real>(equations.fall[arm]);
        inertia_[arm][lane] = static_cast<Real>(equations.inertia[arm]);
      }
    }
  }

  void advance(const StepRange& range, bool stop_at_flip) {
    const auto is_unflipped = [](const State<Real>& state) { return state.flip_time < 0; };
    auto unflipped = std::ranges::count_if(states_, is_unflipped);
    for (std::size_t step = range.first; step < range.first + range.steps && (unflipped > 0 || !stop_at_flip); ++step) {
      const std::array before{sum_[0], sum_[1]};
      take_step(static_cast<Real>(range.size));
      for (std::size_t lane = 0; lane < states_.size() && unflipped > 0; ++lane) {
        if (!is_unflipped(states_[lane]) || !(std::max(std::abs(sum_[0][lane]), std::abs(sum_[1][lane])) > pi))
          continue;
        const double part =
            std::min(crossing(before[0][lane], sum_[0][lane]), crossing(before[1][lane], sum_[1][lane]));
        states_[lane].flip_time = static_cast<Real>(static_cast<double>(step) * range.dt + part * range.size);
        --unflipped;
      }
    }
    for (std::size_t lane = 0; lane < states_.size(); ++lane) {
      State<Real>& state = states_[lane];
      for (std::size_t i = 0; i < heat; ++i) {
        state.motion[i] = sum_[i][lane];
        state.carry[i] = carry_[i][lane];
      }
      state.heat = sum_[heat][lane];
      state.heat_carry = carry_[heat][lane];
    }
  }

 private:
  static constexpr std::size_t heat = 4;  // Its place in Variables, after the motion.
  static constexpr Real pi = std::numbers::pi_v<Real>;

  // How far through a step an angle reached pi, or 1 if it did not.
  static Real crossing(Real before, Real after) {
    return std::abs(after) > pi ? (pi - std::abs(before)) / (std::abs(after) - std::abs(before)) : 1;
  }

  void take_step(Real h) {
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      const Coefficients<Real> k{{coupling_[0][lane], coupling_[1][lane]},
                                 {fall_[0][lane], fall_[1][lane]},
                                 {inertia_[0][lane], inertia_[1][lane]},
                                 damping_};
      const Variables<Real> now{sum_[0][lane], sum_[1][lane], sum_[2][lane], sum_[3][lane], sum_[4][lane]};
      const Variables<Real> change = rk4_change(
          k, now, h, [&](std::size_t arm, Real turn) { return direction_of(now[arm], carry_[arm][lane] + turn); });
      for (std::size_t i = 0; i < now.size(); ++i) {
        const Real whole = change[i] + carry_[i][lane];
        sum_[i][lane] = now[i] + whole;
        carry_[i][lane] = whole - (sum_[i][lane] - now[i]);
      }
    }
  }

  template <std::size_t Count>
  using Columns = std::array<std::array<Real, lanes>, Count>;

  std::span<State<Real>> states_;
  Real damping_;
  Columns<5> sum_{};
  Columns<5> carry_{};
  Columns<2> coupling_{};
  Columns<2> fall_{};
  Columns<2> inertia_{};
};

class CpuIntegrator final : public Integrator {
 public:
  CpuIntegrator(States states, IntegratorOptions options) : states_(std::move(states)), options_(std::move(options)) {}

  void advance(const StepRange& range) override {
    if (states_.dtype() == DType::F64) {
      advance_as<double>(range);
    } else {
      advance_as<float>(range);
    }
  }
  const States& states() override { return states_; }
  void draw(std::size_t first, const Viewport& viewport, AccumulationBuffer& sums) override {
    draw_on_cpu(states_, first, viewport, sums);
  }

 private:
  template <class Real>
  void advance_as(const StepRange& range) {
    constexpr std::size_t steps_between_checks = 4096;
    constexpr std::size_t steps_worth_a_thread = 20000;
    const std::span<State<Real>> all = mutable_view_as<State<Real>>(states_.bytes());
    const std::size_t threads = std::min(available_threads(), all.size() * range.steps / steps_worth_a_thread + 1);
    parallel_ranges(all.size(), Pack<Real>::lanes, threads, [&](std::size_t begin, std::size_t end) {
      Pack<Real> pack(all.subspan(begin, end - begin), states_.physics());
      for (std::size_t done = 0; done < range.steps; done += steps_between_checks) {
        throw_if_cancelled(options_.stop);
        const StepRange part{range.first + done, std::min(steps_between_checks, range.steps - done), range.size,
                             range.dt};
        vectorised([&] { pack.advance(part, options_.stop_at_flip); });
        if (options_.progress) options_.progress(part.steps * (end - begin));
      }
    });
  }

  States states_;
  IntegratorOptions options_;
};

}  // namespace

std::unique_ptr<Integrator> integrator_on_cpu(States states, IntegratorOptions options) {
  return std::make_unique<CpuIntegrator>(std::move(states), std::move(options));
}

}  // namespace gpuc::pendulum
