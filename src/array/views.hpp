#pragma once

#include <functional>

#include "array/annotated.hpp"
#include "array/box.hpp"

// Views: arrays that show another's elements in a new arrangement. Nothing is copied until a view is read, and it keeps
// its source alive.

namespace gpuc {

/// A rectangle on the first two axes.
struct CellWindow {
  std::size_t x = 0;
  std::size_t y = 0;
  std::size_t width = 0;
  std::size_t height = 0;
};

/// Throws unless `band` is from 1 to `bands`.
void require_band(std::size_t band, std::size_t bands);

/// The listed bands, which count from 1. The shape is height x width x bands, or height x width for one.
AnnotatedArray bands_of(const AnnotatedArray& array, const std::vector<std::size_t>& bands);

/// The cells of a box. If they are contiguous in a tensor, the result is a flat slice of that tensor.
Array cells_within(const Array& array, const Box& box);

/// NumPy's common shape; nothing if they have none.
std::optional<Shape> broadcast_shapes(const Shape& a, const Shape& b);

/// What a window leaves of a shape. Throws if it does not lie within it.
Shape shape_within(Shape shape, const std::optional<CellWindow>& window);

/// Broadcasts to `shape`, and then crops to the window. If neither changes anything, the result is the array itself.
AnnotatedArray broadcast_to(const AnnotatedArray& array, const Shape& shape, const std::optional<CellWindow>& window);

}  // namespace gpuc
