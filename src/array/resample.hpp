#pragma once

#include "array/views.hpp"

namespace gpuc {

/// A raster's cells at another size, laid out so that a window of it becomes a whole number of them. They cover the
/// raster and the window both.
class Resampling {
 public:
  /// `size` is the width and height that the window is to have.
  Resampling(const Shape& raster, const CellWindow& window, std::array<std::size_t, 2> size);

  Shape shape() const { return {rows_.total, columns_.total}; }
  /// The window, in the new cells.
  CellWindow window() const { return {columns_.before, rows_.before, columns_.within, rows_.within}; }
  /// How many of the raster's cells go into one new one, along the axis where that is fewer.
  double reduction() const { return std::min(rows_.step, columns_.step); }

  /// Each new cell takes the value at its centre, and has no data if that is past the edge. `source` is the raster, or
  /// an overview of it. `geo` is the raster's own.
  AnnotatedArray of(const AnnotatedArray& source, const Georeferencing& geo) const;

 private:
  struct Axis {
    Axis(std::size_t length, std::size_t first, std::size_t count, std::size_t size);

    /// The cell under the centre of a new one, among `cells` that span the raster. It may lie past them.
    std::size_t source_of(std::size_t position, std::size_t cells) const;

    std::size_t raster_length;
    double step;
    std::size_t before;  ///< New cells, before the window.
    std::size_t within;
    double start;  ///< Of the first new cell, in the raster's.
    std::size_t total;
  };

  Array sampled(const Array& source) const;

  Axis rows_;
  Axis columns_;
};

}  // namespace gpuc
