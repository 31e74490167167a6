// Extends the canvas. The picture's own pixels stay as they are.

#include "image/operation.hpp"
#include "image/resize_geometry.hpp"

namespace gpuc::image {
namespace {

StepPointer fill_around(const Rect& picture, const Triple& colour, double alpha) {
  const auto cpu_path = [=]<class Real>(const Run<Real>& run) {
    const Rgba<Real> fill{Real(colour[0]), Real(colour[1]), Real(colour[2]), Real(alpha)};
    // Before the origin, the differences wrap round.
    const bool crosses_picture = run.position[Y] - picture.origin[Y] < picture.size[Y];
    for (std::size_t i = 0; i < run.pixels.size(); ++i) {
      if (!crosses_picture || run.position[X] + i - picture.origin[X] >= picture.size[X]) run.pixels[i] = fill;
    }
  };
  return make_step(
      Step::shader_in("pad", "pad", parameters_of(colour, alpha, as_words(picture.origin), as_words(picture.size))),
      cpu_path);
}

class Pad final : public Operation {
 public:
  Pad() : Operation({.order = 80}) {}

  std::vector<Parameter*> parameters() override { return {&canvas_}; }

  void plan(Plan& plan) const override {
    if (!canvas_.given()) return;
    const Size size = plan.size();
    const Size canvas{std::max(size[X], (*canvas_)[X]), std::max(size[Y], (*canvas_)[Y])};
    if (canvas != *canvas_) {
      plan.facts.warnings.push_back(
          fmt::format("it is {}x{}, and --pad does not crop; --resize {}x{} would make it fit", size[X], size[Y],
                      (*canvas_)[X], (*canvas_)[Y]));
    }
    if (canvas == size) return;
    plan.require_allowed(canvas);
    const Background background = plan.facts.background.value_or(Background{.is_transparent = plan.has_alpha()});
    const Triple& colour = background.colour;
    plan.facts.coloured |= !background.is_grey();
    if (background.is_transparent) plan.gain_alpha();
    const Rect picture{plan.facts.gravity.place(size, canvas), size};
    plan.extend(canvas, picture.origin);
    plan.add(fill_around(picture, plan.in_own_space(colour, plan.encoding()), background.is_transparent ? 0 : 1),
             plan.encoding(), plan.encoding());
  }

 private:
  Setting<Size> canvas_{{"pad", Parameter::Kind::Text, "WxH", "Extend the canvas to this size, with --background"},
                        {},
                        parse_size_in_pixels};
};

}  // namespace

std::unique_ptr<Operation> make_pad() { return std::make_unique<Pad>(); }

}  // namespace gpuc::image
