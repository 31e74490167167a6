#include "calc/array_operations.hpp"

#include <bit>

#include "base/checked.hpp"

namespace gpuc::calc {

View View::broadcast(const Shape& from, const Shape& to) {
  View view;
  for (std::size_t axis = 0; axis < from.size(); ++axis)
    view.axes.push_back(from[axis] == 1 ? Axis() : Axis{to.size() - from.size() + axis});
  return view;
}

View View::seen_through(const View& outer) const {
  View both = *this;
  for (Axis& axis : both.axes) {
    if (!axis.follows) continue;
    const Axis& next = outer.axes[*axis.follows];
    const std::size_t first =
        axis.is_reversed ? axis.first - axis.step * next.first : axis.first + axis.step * next.first;
    axis = next.follows ? Axis{next.follows, first, axis.step * next.step, axis.is_reversed != next.is_reversed}
                        : Axis{{}, first};
  }
  return both;
}

Box View::source_of(const Box& box) const {
  Box source;
  for (const Axis& axis : axes) {
    const Range range = axis.follows ? box[*axis.follows] : Range();
    const std::size_t first =
        axis.is_reversed ? axis.first - axis.step * range.last() : axis.first + axis.step * range.first;
    source.push_back({first, range.count, range.count == 1 ? 1 : axis.step * range.step});
  }
  return source;
}

// Neighbouring invocations should read neighbouring cells. So several share a block of the last axis, while along any
// other each takes a block of its own.
Reduction Reduction::along(const Shape& shape, std::size_t axis) {
  constexpr std::size_t short_row = 32;
  const std::size_t length = shape[axis];
  const bool is_last = element_count({shape.begin() + narrow<std::ptrdiff_t>(axis) + 1, shape.end()}) == 1;
  if (!is_last || length <= short_row) return {.axis = axis, .block = length <= 1024 ? length : 256};
  return {.axis = axis,
          .block = std::min<std::size_t>(length, 4096),
          .lanes = std::min<std::size_t>(std::bit_floor(length / 8), 128)};
}

bool Percentile::takes_passes(const Shape& source) const {
  const auto first = source.begin() + narrow<std::ptrdiff_t>(first_axis);
  const auto end = first + narrow<std::ptrdiff_t>(axis_count);
  return element_count({first, end}) > (element_count({end, source.end()}) >= 32 ? 4096 : 512);
}

Percentile Percentile::within(const Box& box) const {
  if (percents.size() == 1) return *this;
  Percentile part = *this;
  part.percents.clear();
  for (std::size_t i = 0; i < box[0].count; ++i) part.percents.push_back(percents[box[0].first + i * box[0].step]);
  return part;
}

}  // namespace gpuc::calc
