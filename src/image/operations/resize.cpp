// Resampling, across and then down. The kernels and their placement are those of Pillow.

#include <algorithm>
#include <numbers>

#include "image/operation.hpp"
#include "image/resize_geometry.hpp"

namespace gpuc::image {
namespace {

struct Shape {
  double radius;
  double (*weight)(double);  // Null picks the nearest pixel.
};

double sinc(double x) { return x == 0 ? 1 : std::sin(x * std::numbers::pi) / (x * std::numbers::pi); }

double lanczos3(double x) { return std::abs(x) < 3 ? sinc(x) * sinc(x / 3) : 0; }

// Catmull and Rom's.
double cubic(double x) {
  x = std::abs(x);
  if (x < 1) return (1.5 * x - 2.5) * x * x + 1;
  return x < 2 ? ((-0.5 * x + 2.5) * x - 4) * x + 2 : 0;
}

double triangle(double x) { return std::max(0.0, 1 - std::abs(x)); }

double rectangle(double x) { return x > -0.5 && x <= 0.5 ? 1 : 0; }

constexpr Shape box{0.5, rectangle};
constexpr std::array<Named<Shape>, 5> shapes{{{"lanczos3", {3, lanczos3}},
                                              {"bicubic", {2, cubic}},
                                              {"bilinear", {1, triangle}},
                                              {"box", box},
                                              {"nearest", {0, nullptr}}}};

// Output i is centred on (first + i + 0.5) * step in the input.
Filter resample(const Shape& shape, Axis axis, std::size_t input_length, double step, std::size_t first,
                std::size_t count) {
  Filter filter{.axis = axis, .input_length = input_length};
  const double stretch = std::max(step, 1.0);
  const auto limit = static_cast<double>(input_length);
  std::vector<double> weights;
  // Pillow finds the nearest pixel by adding up steps, and where two are equally near, the rounding of that sum
  // decides.
  double stepped = (static_cast<double>(first) + 0.5) * step;
  for (std::size_t i = first; i < first + count; ++i, stepped += step) {
    const double centre = shape.weight ? (static_cast<double>(i) + 0.5) * step : stepped;
    const double begin =
        std::clamp(std::floor(shape.weight ? centre - shape.radius * stretch + 0.5 : centre), 0.0, limit - 1);
    const double end = std::clamp(std::floor(centre + shape.radius * stretch + 0.5), begin + 1, limit);
    weights.assign(shape.weight ? static_cast<std::size_t>(end - begin) : 1, 1.0);
    double total = 0;
    for (std::size_t tap = 0; tap < weights.size(); ++tap) {
      if (shape.weight && weights.size() > 1)
        weights[tap] = shape.weight((begin + static_cast<double>(tap) + 0.5 - centre) / stretch);
      total += weights[tap];
    }
    filter.taps.push_back({static_cast<std::int32_t>(begin), narrow<std::uint32_t>(weights.size()),
                           narrow<std::uint32_t>(filter.weights.size())});
    for (const double weight : weights) filter.weights.push_back(static_cast<float>(weight / total));
  }
  return filter;
}

// A shrink so steep that one filter would have too many taps starts with averages over whole blocks.
void add_filters(std::vector<Filter>& filters, const Shape& shape, Axis axis, std::size_t length,
                 const ResizeGeometry::Result& goal) {
  constexpr std::size_t block = 32;
  const std::size_t scaled = goal.scaled.at(axis);
  if (scaled == length && goal.kept.size.at(axis) == length) return;
  double step = static_cast<double>(length) / static_cast<double>(scaled);
  while (2 * shape.radius * step + 1 > Filter::max_taps) {
    filters.push_back(resample(box, axis, length, block, 0, ceil_div(length, block)));
    length = ceil_div(length, block);
    step /= block;
  }
  filters.push_back(resample(step == 1 ? shapes.back().value : shape, axis, length, step, goal.kept.origin.at(axis),
                             goal.kept.size.at(axis)));
}

// An odd margin is halved as torchvision does it, to the even neighbour.
Rect centre_of(const ResizeGeometry::Result& resized, const Gravity& gravity, const Size& size) {
  Rect whole = resized.kept;
  if (size[X] > whole.size[X] || size[Y] > whole.size[Y]) {
    fail("it is {}x{}, smaller than the centre crop; --resize '{}x{}^' would fill that", whole.size[X], whole.size[Y],
         size[X], size[Y]);
  }
  // Halving the margin of a fill, and then that of the crop, would round twice.
  for (const Axis axis : {X, Y}) {
    if (gravity.anchors.at(axis) != Gravity::Anchor::Middle) continue;
    whole.origin.at(axis) = 0;
    whole.size.at(axis) = resized.scaled.at(axis);
  }
  Rect centre{whole.origin, size};
  for (const Axis axis : {X, Y})
    centre.origin.at(axis) +=
        static_cast<std::size_t>(std::nearbyint(static_cast<double>(whole.size.at(axis) - size.at(axis)) / 2));
  return centre;
}

class Resize final : public Operation {
 public:
  Resize() : Operation({.order = 20}) {}

  std::vector<Parameter*> parameters() override { return {&geometry_, &shape_, &no_linear_, &centre_crop_}; }

  void declare(Plan::Facts& facts) const override {
    if (*no_linear_) facts.linear_filters = false;
    if (!shape_->weight) facts.interpolates = false;
  }

  void plan(Plan& plan) const override {
    if (!geometry_.given() && !centre_crop_.given()) return;
    ResizeGeometry::Result goal{plan.size(), {{}, plan.size()}};
    const Gravity& gravity = plan.facts.gravity;
    if (geometry_.given()) {
      goal = centre_crop_.given() ? geometry_->apply_before_centre_crop(plan.size(), gravity)
                                  : geometry_->apply_to(plan.size(), gravity);
    }
    for (const Axis axis : {X, Y}) {
      std::size_t& side = goal.scaled.at(axis);
      const bool is_derived =
          side != plan.size().at(axis) && side == goal.kept.size.at(axis) && !geometry_->names(axis, side);
      if (is_derived && !centre_crop_.given()) goal.kept.size.at(axis) = side = plan.preferred_side(side);
    }
    if (centre_crop_.given()) goal.kept = centre_of(goal, gravity, *centre_crop_);
    plan.require_allowed(goal.kept.size);
    plan.note_resize(goal.scaled, goal.kept);
    std::vector<Filter> filters;
    for (const Axis axis : {X, Y}) add_filters(filters, *shape_, axis, plan.size().at(axis), goal);
    plan.filter(std::move(filters));
  }

 private:
  Setting<ResizeGeometry> geometry_{
      {"resize",
       Parameter::Kind::Text,
       "GEOM",
       "W, xH, WxH or N%; add ! to distort, > to only shrink, ^ to fill and crop; may be a list",
       {},
       false,
       true},
      {},
      ResizeGeometry::parse};
  Setting<Shape> shape_ =
      choice_setting("filter", "lanczos3 (default), bicubic, bilinear, box or nearest", shapes, "NAME");
  Setting<bool> no_linear_ = switch_setting(
      "no-linear", "Rotate, resize and blur gamma-encoded values, as Pillow does, instead of linear light");
  Setting<Size> centre_crop_{
      {"center-crop", Parameter::Kind::Text, "WxH", "Keep this much of the centre, after the resize"},
      {},
      parse_size_in_pixels};
};

}  // namespace

std::unique_ptr<Operation> make_resize() { return std::make_unique<Resize>(); }

}  // namespace gpuc::image
