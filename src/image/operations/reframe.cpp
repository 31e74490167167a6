// Orientation and cropping. They only change how the first pass indexes the source.

#include <algorithm>
#include <cmath>
#include <variant>

#include "image/operation.hpp"

namespace gpuc::image {
namespace {

struct AspectRatio {
  double across;
  double down;

  Size largest_in(const Size& size) const {
    const auto side = [](double wanted, std::size_t most) {
      return static_cast<std::size_t>(std::clamp(std::round(wanted), 1.0, static_cast<double>(most)));
    };
    return {side(static_cast<double>(size[Y]) * across / down, size[X]),
            side(static_cast<double>(size[X]) * down / across, size[Y])};
  }
};

using Crop = std::variant<Rect, AspectRatio>;

Crop parse_crop(std::string_view text) {
  const std::vector<std::string_view> terms = split(text, ':');
  if (terms.size() == 1) {
    const auto [width, height, x, y] = parse_rectangle(text);
    return Rect{{x, y}, {width, height}};
  }
  const AspectRatio ratio{parse_number(terms[0]).value_or(0), parse_number(terms[1]).value_or(0)};
  const bool is_a_shape = ratio.across > 0 && ratio.down > 0 && std::isnormal(ratio.across / ratio.down);
  if (terms.size() > 2 || !is_a_shape) fail_usage("expected W:H, such as 16:9, or WxH+X+Y, not '{}'", text);
  return ratio;
}

class Reframe final : public Operation {
 public:
  Reframe() : Operation({.order = 10}) {}

  std::vector<Parameter*> parameters() override { return {&as_stored_, &gravity_, &crop_}; }

  void plan(Plan& plan) const override {
    plan.facts.gravity = *gravity_;
    plan.reframe([&](View& view) {
      if (!*as_stored_) view.orient(std::exchange(plan.facts.orientation, 1));
      if (crop_.given()) view.crop(clipped(view.size(), plan));
    });
  }

 private:
  Rect clipped(const Size& size, Plan& plan) const {
    if (const auto* ratio = std::get_if<AspectRatio>(&*crop_)) {
      Size part = ratio->largest_in(size);
      for (std::size_t& side : part) side = plan.preferred_side(side);
      return {gravity_->place(part, size), part};
    }
    const Rect& wanted = std::get<Rect>(*crop_);
    Rect rect = wanted;
    for (const Axis axis : {X, Y}) {
      if (rect.origin.at(axis) >= size.at(axis))
        fail("the crop {} lies outside the picture, which is {}x{}", crop_.texts()[0], size[X], size[Y]);
      rect.size.at(axis) = std::min(rect.size.at(axis), size.at(axis) - rect.origin.at(axis));
    }
    if (rect.size != wanted.size) {
      plan.facts.warnings.push_back(
          fmt::format("the crop runs past the edge, and is cut to {}x{}", rect.size[X], rect.size[Y]));
    }
    return rect;
  }

  Setting<bool> as_stored_ =
      switch_setting("no-auto-orient", "Leave the pixels as stored, and the orientation tag as it is");
  Setting<Gravity> gravity_{
      {"gravity", Parameter::Kind::Text, "G",
       "center (default) or a compass point, for --crop W:H, --resize WxH^ and --pad", Gravity::names()},
      {},
      Gravity::parse};
  Setting<Crop> crop_{{"crop", Parameter::Kind::Text, "WxH+X+Y|W:H",
                       "Keep this part of the upright picture, or the largest of that shape"},
                      {},
                      parse_crop};
};

}  // namespace

std::unique_ptr<Operation> make_reframe() { return std::make_unique<Reframe>(); }

}  // namespace gpuc::image
