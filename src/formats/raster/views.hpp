#pragma once

#include <functional>

#include "formats/raster/raster.hpp"

// Rasters that show another's elements in a new arrangement.

namespace gpuc {

/// A rectangle on the first two axes.
struct CellWindow {
  std::size_t x = 0;
  std::size_t y = 0;
  std::size_t width = 0;
  std::size_t height = 0;
};

/// As Raster::read.
using RasterFunction = std::function<void(std::size_t first, MutableBytes into)>;
RasterPointer computed_raster(RasterInfo info, RasterFunction read);

/// The same elements, with other things said of them.
RasterPointer described_as(const RasterPointer& raster, RasterInfo info);

/// Throws unless `band`, from 1, is one of so many.
void require_band(std::size_t band, std::size_t bands);

RasterPointer band_of(const RasterPointer& raster, std::size_t band);

/// NumPy's common shape; nothing if they have none.
std::optional<Shape> broadcast_shapes(const Shape& a, const Shape& b);

/// What a window leaves of a shape. Throws if it does not lie within it.
Shape shape_within(Shape shape, const std::optional<CellWindow>& window);

/// Broadcast to `shape`, and then cut to the window. If neither changes anything, it is the raster itself.
RasterPointer spread_over(const RasterPointer& raster, const Shape& shape, const std::optional<CellWindow>& window);

}  // namespace gpuc
