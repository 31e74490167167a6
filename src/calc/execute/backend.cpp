#include "calc/execute/backend.hpp"

#include "base/checked.hpp"

namespace gpuc::calc {

std::vector<Tile::Axis> Tile::merged_axes(const Shape& shape) const {
  std::vector<Axis> axes;
  for (std::size_t i = shape.size(); i-- > 0;) {
    if (shape[i] == 1) continue;
    if (!axes.empty() && strides[i] == axes.back().stride * axes.back().length) {
      axes.back().length *= shape[i];
    } else {
      axes.push_back({shape[i], strides[i]});
    }
  }
  return axes;
}

bool Tile::is_dense(const Shape& shape) const {
  const std::vector<Axis> axes = merged_axes(shape);
  return axes.empty() || (axes.size() == 1 && axes[0].stride == 1);
}

Lanes::Lanes(const Shape& shape, std::size_t first_axis, std::size_t axis_count) {
  const auto first = shape.begin() + narrow<std::ptrdiff_t>(first_axis);
  const auto end = first + narrow<std::ptrdiff_t>(axis_count);
  outer = element_count({shape.begin(), first});
  length = element_count({first, end});
  inner = element_count({end, shape.end()});
}

}  // namespace gpuc::calc
