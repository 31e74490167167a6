#pragma once

#include "array/views.hpp"

namespace gpuc {

/// Nearest-neighbour resampling of a raster to a new grid. The grid is placed so that a given window is a whole number
/// of its cells, and it extends over the whole raster.
class Resampling {
 public:
  /// `size` is the width and height that the window is to have.
  Resampling(const Shape& raster, const CellWindow& window, std::array<std::size_t, 2> size);

  Shape shape() const { return {rows_.total, columns_.total}; }
  /// The window, in the new cells.
  CellWindow window() const { return {columns_.before, rows_.before, columns_.within, rows_.within}; }
  /// The raster's cells for each new cell, along the axis that shrinks less.
  double reduction() const { return std::min(rows_.step, columns_.step); }

  /// A deferred array in which each cell has the value at its centre, or no data if that is past the edge.
  /// `source` is the raster or one of its overviews. `geo` is that of the full raster.
  AnnotatedArray of(const AnnotatedArray& source, const Georeferencing& geo) const;

 private:
  struct Axis {
    Axis(std::size_t length, std::size_t first, std::size_t count, std::size_t size);

    /// The cell under the centre of a new one, among `cells` that span the raster. It may lie past them.
    std::size_t source_of(std::size_t position, std::size_t cells) const;

    std::size_t raster_length;
    double step;         ///< The raster's cells for each new one.
    std::size_t before;  ///< New cells, before the window.
    std::size_t within;  ///< New cells, in the window.
    double start;        ///< Where the first new cell begins, in the raster's cells.
    std::size_t total;
  };

  Array sampled(const Array& source) const;

  Axis rows_;
  Axis columns_;
};

}  // namespace gpuc
