#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "array/georeferencing.hpp"
#include "array/views.hpp"
#include "base/dtype.hpp"
#include "base/limits.hpp"
#include "calc/array_operations.hpp"
#include "calc/integers.hpp"
#include "calc/operations.hpp"

// An expression as a graph of nodes that have shapes, but no types yet.

namespace gpuc::calc {

/// A number in the text. Like Python's, it has no type of its own.
struct Literal {
  double real = 0;
  std::optional<Integer> whole = {};  ///< Nothing for a float, or for an integer that is too large to keep exactly.
  bool is_gap = false;
};

struct InputIndex {
  std::size_t index;
};

/// 0, 1, 2 and so on, along the node's one axis.
struct Positions {};

/// An element-wise operation. Its arguments broadcast.
struct Call {
  const Operation* operation;
  std::vector<std::size_t> arguments;  ///< Earlier nodes.
};

/// A node as floats, of the type that goes with another node. A literal stops at that type's greatest value.
struct ToFloat {
  std::size_t from;
  std::size_t like;
  bool is_statistic = false;  ///< As in NumPy's mean, any integer then goes with f64.
};

/// Which two axes of an array are a raster's rows and columns, and where they lie on a map.
struct Grid {
  std::size_t axis = 0;  ///< That of the rows. The columns come next.
  std::shared_ptr<const Georeferencing> geo = std::make_shared<const Georeferencing>();
  std::size_t rank = 0;   ///< Where grids meet, the lowest goes first.
  bool is_moved = false;  ///< A slice has taken its cells from other rows or columns.
};

struct Node {
  std::variant<Literal, InputIndex, Positions, Call, ToFloat, ArrayOperation> what;
  Kind kind = Kind::Real;
  Shape shape = {};
  std::optional<Grid> grid = {};
  std::optional<DType> whole_type = {};  ///< The one that NumPy would give a whole value. A literal has none.
  std::optional<double> constant = {};   ///< Its value, if it is worked out from literals alone.
  bool has_gaps = false;                 ///< They may come to it from an input, or from past an edge.
  bool is_from_map = false;              ///< It comes from a georeferenced input, though it may have lost that grid.
};

/// No text of the user's is left in its nodes.
struct Expression {
  std::vector<Node> nodes;
  std::size_t result = 0;
  std::vector<std::string> inputs;  ///< Those that it uses.
  bool has_long_integers = false;   ///< Whole numbers are multiplied, or written out, beyond what f32 holds.
  bool is_cell_by_cell = true;      ///< It has only element-wise operations.
};

/// What the parser needs to know of an array.
struct ArrayName {
  DType dtype;
  Shape shape = {};
  std::optional<Grid> grid = {};
  bool has_gaps = false;
};

/// What a name stands for: an array, or the text of a sub-expression.
using Names = std::map<std::string, std::variant<ArrayName, std::string>, std::less<>>;

bool is_name(std::string_view text);

/// All that may stand for a value in the text, or in the definitions that it mentions.
std::set<std::string> names_mentioned(std::string_view text, const std::map<std::string, std::string>& definitions);

/// Python's grammar, with NumPy's functions. A mistake is a usage error that gives its column. Shapes that do not fit
/// fail the job, with the column too.
Expression parse_expression(std::string_view text, const Names& names);

/// The same with its result cut to a window, on the rows and columns of its grid or else on its first two axes. Each
/// cell is then repeated so many times, across and down.
Expression within_window(Expression expression, const CellWindow& window, std::array<std::size_t, 2> repeats);

/// The same with, for its result, those percentiles of the result's finite values.
Expression percentiles_of(Expression expression, const std::vector<double>& percents);

}  // namespace gpuc::calc
