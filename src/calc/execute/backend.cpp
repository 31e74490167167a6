#include "calc/execute/backend.hpp"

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
  for (std::size_t axis = 0; axis < shape.size(); ++axis)
    (axis < first_axis ? outer : axis < first_axis + axis_count ? length : inner) *= shape[axis];
}

}  // namespace gpuc::calc
