#pragma once

#include <array>
#include <optional>
#include <variant>
#include <vector>

#include "array/box.hpp"

// The operations whose result at a cell depends on other cells. Every function of an expression that is not
// element-wise is written in terms of these, in calc/parse/.

namespace gpuc::calc {

/// A slice, transpose or broadcast. It costs nothing, since a kernel reads through it.
struct View {
  /// The position along one axis of the source is `first`, plus or minus `step` times the position along `follows`.
  struct Axis {
    std::optional<std::size_t> follows;  ///< An axis of the view. With none, the position is fixed.
    std::size_t first = 0;
    std::size_t step = 1;
    bool is_reversed = false;
    auto operator<=>(const Axis&) const = default;
  };

  /// Shows an array of the shape `from` in the shape `to`, by NumPy's rules.
  static View broadcast(const Shape& from, const Shape& to);

  /// The source as it is seen through this view and then `outer`.
  View seen_through(const View& outer) const;
  /// The cells of the source that a box of the view shows.
  Box source_of(const Box& box) const;

  auto operator<=>(const View&) const = default;

  std::vector<Axis> axes;  ///< One for each axis of the source.
};

/// The same cells in row-major order, under another shape.
struct Reshape {};

enum class Combiner { Sum, Min, Max };

/// Combines each `block` of cells along an axis into one.
///
/// A long axis takes several reductions in a row. So the order of a sum depends on the array's shape alone, and never
/// on how the work is tiled.
struct Reduction {
  /// With the blocks and lanes that suit that axis of an array.
  static Reduction along(const Shape& shape, std::size_t axis);

  Combiner combiner = Combiner::Sum;
  bool skips_missing = false;  ///< Gaps and NaN. With nothing left, the result is a gap or NaN.
  bool gives_index = false;    ///< Of the first extreme within the block.
  std::size_t axis = 0;
  std::size_t block = 1;
  std::size_t lanes = 1;  ///< The invocations that share a block.
};

/// Over some consecutive axes, which have a length of 1 in the result.
struct Percentile {
  /// Whether it counts by radix, in several passes over an array of that shape. Otherwise one invocation takes all the
  /// values of a result, which suits a longer axis if neighbouring results read neighbouring cells.
  bool takes_passes(const Shape& source) const;
  /// With the percents that a box of its result needs.
  Percentile within(const Box& box) const;

  std::size_t first_axis = 0;
  std::size_t axis_count = 1;
  std::vector<double> percents;  ///< One, or else one for each position along the first axis.
  bool skips_missing = false;
  bool is_median = false;  ///< It takes the mean of the middle two, which may round unlike an interpolation.
};

/// Along the last axis.
struct Softmax {
  static constexpr std::size_t longest_row = 16384;  ///< That a workgroup keeps in its registers.
};

/// A window of cells around each, on two consecutive axes.
struct Neighbourhood {
  enum class Kind {
    Sum,  ///< The first four skip gaps, NaN, and what lies past the edge.
    Mean,
    Min,
    Max,
    Shift,      ///< For the rest, a gap or an edge within the window gives a gap.
    GradientX,  ///< Horn's sum of differences, rightwards.
    GradientY,  ///< Downwards.
  };

  bool skips_missing() const { return kind < Kind::Shift; }
  Combiner combiner() const {
    if (kind == Kind::Min) return Combiner::Min;
    return kind == Kind::Max ? Combiner::Max : Combiner::Sum;
  }

  Kind kind = Kind::Sum;
  std::size_t axis = 0;  ///< That of the rows.
  std::array<std::size_t, 2> radius{};
  std::array<std::ptrdiff_t, 2> centre{};  ///< Of the window, from the cell.
};

/// [batch..., rows..., k] times [batch..., k, n] gives [batch..., rows..., n].
struct Product {
  std::size_t batch_axes = 0;
};

struct ArrayOperation {
  std::variant<View, Reshape, Reduction, Percentile, Softmax, Neighbourhood, Product> what;
  std::vector<std::size_t> arguments;  ///< Earlier nodes or steps: two for a product, and otherwise one.
};

}  // namespace gpuc::calc
