#include "image/gaussian.hpp"
#include "image/operation.hpp"

namespace gpuc::image {
namespace {

class Blur final : public Operation {
 public:
  Blur() : Operation({.order = 30}) {}

  std::vector<Parameter*> parameters() override { return {&sigma_}; }

  void plan(Plan& plan) const override {
    if (*sigma_ > 0) plan.filter(gaussian_blur(plan.size(), *sigma_));
  }

 private:
  Setting<double> sigma_ = number_setting("blur", "Gaussian blur: its sigma, in pixels", {0, 1000, 0});
};

}  // namespace

std::unique_ptr<Operation> make_blur() { return std::make_unique<Blur>(); }

}  // namespace gpuc::image
