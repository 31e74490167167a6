#include "image/gather.hpp"

namespace gpuc::image {
namespace {

// How far apart, along an axis of the input, the middles of a tile's pixels can lie.
double span_in_input(const Affine& to_input, Axis axis, const Size& tile) {
  return std::abs(to_input.c.at(3 * axis + 1)) * static_cast<double>(tile[X] - 1) +
         std::abs(to_input.c.at(3 * axis + 2)) * static_cast<double>(tile[Y] - 1);
}

}  // namespace

Rect Gather::input_for(const Rect& output) const {
  const auto middle = [&](Axis axis) {
    return static_cast<double>(output.origin.at(axis)) + static_cast<double>(output.size.at(axis)) / 2;
  };
  const Affine::Point centre = footprint_.to_input({middle(X), middle(Y)});
  Rect input;
  for (const Axis axis : {X, Y}) {
    const double half =
        span_in_input(footprint_.to_input, axis, output.size) / 2 + static_cast<double>(footprint_.radius);
    const auto pixel_at = [last = static_cast<double>(footprint_.input_size.at(axis) - 1)](double place) {
      return static_cast<std::size_t>(std::clamp(place, 0.0, last));
    };
    input.origin.at(axis) = pixel_at(centre.at(axis) - half);
    input.size.at(axis) = pixel_at(centre.at(axis) + half) + 1 - input.origin.at(axis);
  }
  return input;
}

Size Gather::reach(const Size& tile) const {
  const auto along = [&](Axis axis) {
    const auto span = static_cast<std::size_t>(std::ceil(span_in_input(footprint_.to_input, axis, tile)));
    return std::min(span + 1 + 2 * footprint_.radius, footprint_.input_size.at(axis));
  };
  return {along(X), along(Y)};
}

}  // namespace gpuc::image
