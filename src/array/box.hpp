#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "array/array.hpp"

// Rectangular parts of an array of any number of axes.

namespace gpuc {

/// Evenly spaced, rising positions along one axis.
struct Range {
  std::size_t first = 0;
  std::size_t count = 1;
  std::size_t step = 1;

  std::size_t last() const { return first + (count - 1) * step; }
  bool operator==(const Range&) const = default;
};

/// A range for each axis. None is empty.
using Box = std::vector<Range>;

Box whole_box(const Shape& shape);
Shape shape_of(const Box& box);
std::size_t cell_count(const Box& box);

/// The distance between neighbours along each axis, in row-major order.
Shape row_major_strides(const Shape& shape);

bool contains(const Box& outer, const Box& inner);

/// A bounding box of them all, with a step that reaches every cell of each.
Box hull(const std::vector<Box>& boxes);

/// The length of the box's runs: its cells that are contiguous in a row-major array of this shape.
std::size_t run_length(const Box& box, const Shape& shape);

/// Calls `visit(in_part, in_whole, count)` for each run of `part`, with its row-major offset in each of the two boxes.
/// `part` must lie within `whole`, and have the same steps.
void for_each_run(const Box& part, const Box& whole,
                  const std::function<void(std::size_t, std::size_t, std::size_t)>& visit);

/// A box cut into tiles of one shape, numbered in row-major order. Those at the far edges may be smaller.
class Pieces {
 public:
  Pieces(Box box, Shape piece) : box_(std::move(box)), piece_(std::move(piece)) {}

  std::size_t size() const;
  Box operator[](std::size_t number) const;

 private:
  Box box_;
  Shape piece_;
};

}  // namespace gpuc
