// Unsharp mask. It works on the stored values, where light and dark halos look equally strong.

#include "image/gaussian.hpp"
#include "image/operation.hpp"

namespace gpuc::image {
namespace {

class Sharpen final : public Operation {
 public:
  Sharpen() : Operation({.order = 70}) {}

  std::vector<Parameter*> parameters() override { return {&amount_, &sigma_}; }

  void plan(Plan& plan) const override {
    if (*amount_ == 0) return;
    const auto cpu_path = [amount = *amount_]<class Real>(const Run<Real>& run) {
      const auto push = [&](Real value, Real blurred) { return value + Real(amount) * (value - blurred); };
      for (std::size_t i = 0; i < run.pixels.size(); ++i) {
        const Rgba<Real> c = unpremultiplied(run.second[i]);
        const Rgba<Real> blurred = unpremultiplied(run.pixels[i]);
        run.pixels[i] = {push(c.r, blurred.r), push(c.g, blurred.g), push(c.b, blurred.b), c.a};
      }
    };
    // A tile must hold all that these passes reach, so the blur is the one that reaches least.
    plan.add_after_blur(direct_gaussian_blur(plan.size(), *sigma_),
                        make_step(Step::shader_in("sharpen", "sharpen", parameters_of(*amount_)), cpu_path));
  }

 private:
  Setting<double> amount_ = number_setting("sharpen", "Unsharp mask: the share of fine detail to add", {0, 10, 0});
  Setting<double> sigma_ = number_setting("sharpen-radius", "Its sigma in pixels; default 1", {0.1, 50, 1});
};

}  // namespace

std::unique_ptr<Operation> make_sharpen() { return std::make_unique<Sharpen>(); }

}  // namespace gpuc::image
