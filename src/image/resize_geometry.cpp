#include "image/resize_geometry.hpp"

#include <algorithm>
#include <cmath>

#include "base/fail.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"

namespace gpuc::image {
namespace {

constexpr double max_side = max_picture_side;

}  // namespace

ResizeGeometry ResizeGeometry::parse(std::string_view text) {
  std::string rest = lower_case(text);
  ResizeGeometry geometry;
  geometry.percent_ = std::erase(rest, '%') > 0;
  geometry.exact_ = std::erase(rest, '!') > 0;
  geometry.fill_ = std::erase(rest, '^') > 0;
  geometry.only_shrink_ = std::erase(rest, '>') > 0;
  geometry.only_enlarge_ = std::erase(rest, '<') > 0;

  const std::vector<std::string_view> sides = split(rest, 'x');
  bool valid = sides.size() <= 2 && !rest.empty() && rest != "x" && !(geometry.only_shrink_ && geometry.only_enlarge_);
  for (std::size_t axis = 0; valid && axis < sides.size(); ++axis) {
    if (sides[axis].empty()) continue;
    const double value = geometry.wanted_.at(axis) = parse_number(sides[axis]).value_or(0);
    valid = value > 0 && value <= max_side && (geometry.percent_ || value == std::floor(value));
  }
  if (!valid) fail_usage("expected W, xH, WxH or N%, then perhaps !, ^ or >, not '{}'", text);
  return geometry;
}

ResizeGeometry::Result ResizeGeometry::apply_to(const Size& size, const Gravity& gravity) const {
  return apply(size, gravity, 0.5);
}

ResizeGeometry::Result ResizeGeometry::apply_before_centre_crop(const Size& size, const Gravity& gravity) const {
  constexpr double rounding_error = 1e-6;
  return apply(size, gravity, fill_ ? rounding_error : 0.5);
}

ResizeGeometry::Result ResizeGeometry::apply(const Size& size, const Gravity& gravity, double bias) const {
  const std::array now{static_cast<double>(size[X]), static_cast<double>(size[Y])};
  std::array scale{wanted_[X] / (percent_ ? 100 : now[X]), wanted_[Y] / (percent_ ? 100 : now[Y])};
  const bool both = wanted_[X] > 0 && wanted_[Y] > 0;
  if (exact_ && !percent_) {
    std::ranges::replace(scale, 0.0, 1.0);
  } else if (!both || !percent_) {
    scale.fill(both && !fill_ ? std::ranges::min(scale) : std::ranges::max(scale));
  }

  Result result{};
  for (const Axis axis : {X, Y}) {
    const double factor = std::clamp(scale.at(axis), only_enlarge_ ? 1.0 : 0.0, only_shrink_ ? 1.0 : max_side);
    const auto side = static_cast<std::size_t>(std::clamp(std::floor(now.at(axis) * factor + bias), 1.0, max_side));
    const std::size_t kept =
        fill_ && both && !percent_ ? std::min(side, static_cast<std::size_t>(wanted_.at(axis))) : side;
    result.scaled.at(axis) = side;
    result.kept.size.at(axis) = kept;
  }
  result.kept.origin = gravity.place(result.kept.size, result.scaled);
  return result;
}

Size parse_size_in_pixels(std::string_view text) {
  const std::optional<std::vector<std::size_t>> sides = parse_counts(lower_case(text), 'x');
  if (!sides || sides->size() > 2 || std::ranges::min(*sides) == 0 || std::ranges::max(*sides) > max_picture_side)
    fail_usage("expected WxH, such as 224x224, not '{}'", text);
  return {sides->front(), sides->back()};
}

}  // namespace gpuc::image
