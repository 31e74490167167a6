// Darkens towards the corners, as a lens does; docs/imgproc.md has the formula.

#include "image/operation.hpp"

namespace gpuc::image {
namespace {

constexpr double most_stops = 4;

class Vignette final : public Operation {
 public:
  Vignette() : Operation({.order = 45}) {}

  std::vector<Parameter*> parameters() override { return {&amount_}; }

  void plan(Plan& plan) const override {
    if (*amount_ == 0) return;
    const double stops = most_stops * *amount_;
    const auto cpu_path = [stops]<class Real>(const Run<Real>& run) {
      const auto offset = [&](Axis axis, std::size_t step) {
        return (2 * static_cast<Real>(run.position[axis] + step) + 1) / static_cast<Real>(run.picture_size[axis]) - 1;
      };
      const Real y = offset(Y, 0);
      for (std::size_t i = 0; i < run.pixels.size(); ++i) {
        const Real x = offset(X, i);
        const Real gain = power(Real(2), -Real(stops) * (x * x + y * y) / 2);
        run.pixels[i] = map_colours(run.pixels[i], [&](Real c) { return c * gain; });
      }
    };
    plan.add(make_step(Step::shader_in("vignette", "vignette", parameters_of(stops)), cpu_path), Encoding::Linear,
             Encoding::Linear);
  }

 private:
  Setting<double> amount_ = number_setting("vignette", "Darken the corners; 1 is by four stops", {0, 1, 0});
};

}  // namespace

std::unique_ptr<Operation> make_vignette() { return std::make_unique<Vignette>(); }

}  // namespace gpuc::image
