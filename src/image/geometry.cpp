#include "image/geometry.hpp"

#include <algorithm>

#include "base/checked.hpp"
#include "base/choice.hpp"

namespace gpuc::image {
namespace {

using enum Gravity::Anchor;

constexpr std::array<Named<Gravity>, 10> gravities{{{"center", {{Middle, Middle}}},
                                                    {"north", {{Middle, Start}}},
                                                    {"northeast", {{End, Start}}},
                                                    {"east", {{End, Middle}}},
                                                    {"southeast", {{End, End}}},
                                                    {"south", {{Middle, End}}},
                                                    {"southwest", {{Start, End}}},
                                                    {"west", {{Start, Middle}}},
                                                    {"northwest", {{Start, Start}}},
                                                    {"centre", {{Middle, Middle}}}}};

}  // namespace

Gravity Gravity::parse(std::string_view text) { return parse_choice(gravities, text); }

std::vector<std::string> Gravity::names() { return names_in(gravities); }

std::ptrdiff_t Gravity::offset(Axis axis, std::ptrdiff_t room) const {
  if (anchors.at(axis) == Start) return 0;
  return anchors.at(axis) == Middle ? room / 2 : room;
}

Size Gravity::place(const Size& part, const Size& whole) const {
  const auto along = [&](Axis axis) {
    return narrow<std::size_t>(offset(axis, narrow<std::ptrdiff_t>(whole.at(axis) - part.at(axis))));
  };
  return {along(X), along(Y)};
}

void View::flip(Axis axis) {
  Size far{};
  far.at(axis) = size_.at(axis) - 1;
  origin_ = source_point(far);
  for (std::ptrdiff_t& step : steps_.at(axis)) step = -step;
}

void View::transpose() {
  std::swap(size_[X], size_[Y]);
  std::swap(steps_[X], steps_[Y]);
  transposed_ = !transposed_;
}

void View::orient(int code) {
  if (code >= 5) transpose();
  if (code == 2 || code == 3 || code == 6 || code == 7) flip(X);
  if (code == 3 || code == 4 || code == 7 || code == 8) flip(Y);
}

void View::crop(const Rect& rect) {
  origin_ = source_point(rect.origin);
  size_ = rect.size;
}

void View::subsample(std::size_t step) {
  origin_ = source_point({(size_[X] - 1) % step / 2, (size_[Y] - 1) % step / 2});
  for (const Axis axis : {X, Y}) {
    size_.at(axis) = ceil_div(size_.at(axis), step);
    for (std::ptrdiff_t& part : steps_.at(axis)) part *= narrow<std::ptrdiff_t>(step);
  }
}

Size View::halve_source() {
  Size phases{};
  for (const Axis axis : {X, Y}) {
    const Axis along = transposed_ == (axis == X) ? Y : X;
    const bool starts_odd = origin_.at(along) % 2 == 1;
    phases.at(axis) = starts_odd == (steps_.at(axis).at(along) > 0) ? 1 : 0;
    size_.at(axis) = ceil_div(size_.at(axis) + phases.at(axis), 2);
  }
  origin_ = {origin_[X] / 2, origin_[Y] / 2};
  return phases;
}

Rect View::source_of(const Rect& rect) const {
  const Point near = source_point(rect.origin);
  const Point far = source_point({rect.origin[X] + rect.size[X] - 1, rect.origin[Y] + rect.size[Y] - 1});
  return {{narrow<std::size_t>(std::min(near[X], far[X])), narrow<std::size_t>(std::min(near[Y], far[Y]))},
          {narrow<std::size_t>(std::abs(far[X] - near[X]) + 1), narrow<std::size_t>(std::abs(far[Y] - near[Y]) + 1)}};
}

View::Strides View::strides(const Rect& rect, const Rect& held) const {
  const auto offset = [width = narrow<std::ptrdiff_t>(held.size[X])](const Point& p) { return p[Y] * width + p[X]; };
  const Point corner{narrow<std::ptrdiff_t>(held.origin[X]), narrow<std::ptrdiff_t>(held.origin[Y])};
  return {offset(source_point(rect.origin)) - offset(corner), offset(steps_[X]), offset(steps_[Y])};
}

View::Point View::source_point(const Size& point) const {
  const auto x = narrow<std::ptrdiff_t>(point[X]);
  const auto y = narrow<std::ptrdiff_t>(point[Y]);
  return {origin_[X] + x * steps_[X][X] + y * steps_[Y][X], origin_[Y] + x * steps_[X][Y] + y * steps_[Y][Y]};
}

// The origin and the steps are of pixels' centres.
Affine View::to_source() const {
  Affine map;
  for (const Axis axis : {X, Y}) {
    const auto across = static_cast<double>(steps_[X].at(axis));
    const auto down = static_cast<double>(steps_[Y].at(axis));
    map.c.at(3 * axis) = static_cast<double>(origin_.at(axis)) + (1 - across - down) / 2;
    map.c.at(3 * axis + 1) = across;
    map.c.at(3 * axis + 2) = down;
  }
  return map;
}

}  // namespace gpuc::image
