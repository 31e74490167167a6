#include "base/cancellation.hpp"
#include "base/checked.hpp"
#include "base/fail.hpp"
#include "base/pace.hpp"
#include "pendulum/integrator.hpp"

namespace gpuc::pendulum {
namespace {

// advance.comp's push constants.
template <class Real>
PushConstants step_constants(const Physics& physics, const StepRange& range, std::size_t count) {
  struct {
    std::array<Real, 9> reals;
    std::array<std::uint32_t, 3> counts;
  } block{{}, {narrow<std::uint32_t>(range.first), narrow<std::uint32_t>(range.steps), narrow<std::uint32_t>(count)}};
  const auto [coupling, fall, inertia] = physics.equations({1, 1});
  const std::array values{coupling[0], coupling[1],     fall[0],  fall[1],   inertia[0],
                          inertia[1],  physics.damping, range.dt, range.size};
  std::ranges::transform(values, block.reals.begin(), [](double value) { return static_cast<Real>(value); });
  return block;
}

struct DrawConstants {
  Viewport viewport;
  std::uint32_t first;
  std::uint32_t count;
};

class DeviceIntegrator final : public Integrator {
 public:
  DeviceIntegrator(Context gpu, States states, IntegratorOptions options)
      : gpu_(std::move(gpu)), states_(std::move(states)), options_(std::move(options)) {
    // The other half is for the accumulation buffer.
    const std::size_t room = std::min(gpu_.memory_budget() / 2, gpu_.info().limits.buffer_range);
    if (room < state_bytes()) fail("even one pendulum needs more device memory; raise --max-memory");
    part_size_ = std::min(room / state_bytes(), states_.size());
    part_ = gpu_.tensor(states_.dtype(), {part_size_, States::fields});
    if (is_resident()) part_->write(states_.bytes());
    advance_ = gpu_.compile(
        ShaderSource::embedded("pendulum/advance.comp"),
        {defines(),
         {{"DAMPED", states_.physics().damping > 0},
          {"STOP_AT_FLIP", options_.stop_at_flip},
          {"GOOD_HARDWARE_SINE", gpu_.info().vendor_id == DeviceInfo::nvidia && states_.dtype() == DType::F32}}});
  }

  void advance(const StepRange& range) override {
    const std::size_t safe_steps = gpu_.info().type == DeviceType::Discrete ? 1 << 25 : 1 << 22;
    constexpr std::size_t most_steps = max_loop_iterations / 4;
    const auto constants = states_.dtype() == DType::F64 ? step_constants<double> : step_constants<float>;
    for_each_part([&](const Tensor& part, std::size_t first, std::size_t count) {
      Pace(safe_steps / count, most_steps).cover(range.steps, [&](std::size_t done, std::size_t steps) {
        throw_if_cancelled(options_.stop);
        const PushConstants push =
            constants(states_.physics(), {range.first + done, steps, range.size, range.dt}, count);
        gpu_.dispatch(*advance_, {part}, {.threads = count, .push = push}).wait();
        if (options_.progress) options_.progress(steps * count);
      });
      if (!is_resident()) part.read(bytes_of_part(first, count));
    });
    host_is_stale_ = is_resident();
  }

  const States& states() override {
    if (std::exchange(host_is_stale_, false)) part_->read(states_.bytes());
    return states_;
  }

  void draw(std::size_t first_in_ensemble, const Viewport& viewport, AccumulationBuffer& sums) override {
    const MutableBytes sum_bytes = mutable_bytes_of(std::span(sums));
    if (sum_bytes.size() > std::min(gpu_.memory_budget() / 2, gpu_.info().limits.buffer_range))
      return draw_on_cpu(states(), first_in_ensemble, viewport, sums);

    if (!draw_) draw_ = gpu_.compile(ShaderSource::embedded("pendulum/draw.comp"), {defines()});
    const Tensor device_sums = gpu_.upload(sums);
    for_each_part([&](const Tensor& part, std::size_t first, std::size_t count) {
      const DrawConstants push{viewport, narrow<std::uint32_t>(first_in_ensemble + first),
                               narrow<std::uint32_t>(count)};
      gpu_.dispatch(*draw_, {part, device_sums}, {.threads = count * viewport.dots, .push = push});
    });
    device_sums.read(sum_bytes);
  }

 private:
  bool is_resident() const { return part_size_ == states_.size(); }
  std::size_t state_bytes() const { return States::fields * size_of(states_.dtype()); }
  std::vector<Define> defines() const {
    if (states_.dtype() == DType::F64) return {Define{"DOUBLE"}};
    return {};
  }
  MutableBytes bytes_of_part(std::size_t first, std::size_t count) {
    return states_.bytes().subspan(first * state_bytes(), count * state_bytes());
  }

  void for_each_part(const std::function<void(const Tensor&, std::size_t, std::size_t)>& work) {
    for (std::size_t first = 0; first < states_.size(); first += part_size_) {
      const std::size_t count = std::min(part_size_, states_.size() - first);
      const Tensor part = part_->slice(0, count * States::fields);
      if (!is_resident()) part.write(bytes_of_part(first, count));
      work(part, first, count);
    }
  }

  Context gpu_;
  States states_;
  IntegratorOptions options_;
  std::size_t part_size_ = 0;
  std::optional<Tensor> part_;
  bool host_is_stale_ = false;
  std::optional<Kernel> advance_;
  std::optional<Kernel> draw_;
};

}  // namespace

std::unique_ptr<Integrator> integrator_on_device(const Context& gpu, States states, IntegratorOptions options) {
  return std::make_unique<DeviceIntegrator>(gpu, std::move(states), std::move(options));
}

}  // namespace gpuc::pendulum
