#pragma once

#include "calc/expression.hpp"

namespace gpuc::calc {

/// One item between square brackets, as in Python.
struct Subscript {
  enum class Type { Position, Slice, NewAxis, Ellipsis };

  Type type = Type::Slice;
  std::optional<std::ptrdiff_t> start = {};  ///< Or the position.
  std::optional<std::ptrdiff_t> stop = {};
  std::ptrdiff_t step = 1;
};

/// Adds nodes to an expression, and works out their shapes and grids. A node is known by its number. Errors do not say
/// where in the text they are: the parser adds that.
class Builder {
 public:
  using Id = std::size_t;

  /// The expression must outlive it.
  explicit Builder(Expression& expression) : expression_(expression) {}

  /// Valid until the next node is added.
  const Node& operator[](Id node) const { return expression_.nodes[node]; }
  Shape shape(Id node) const { return (*this)[node].shape; }

  /// For messages.
  void name(Id node, const std::string& name) { names_.try_emplace(node, name); }
  /// Such as "a is 2x3 and b is 1x2".
  std::string describe_shapes(Id a, Id b) const;

  Id add(Node node);
  Id real(double value) { return add({.what = Literal{value}, .constant = value}); }
  Id whole(Integer value, Kind kind = Kind::Whole);
  Id gap() { return add({.what = Literal{0, 0, true}, .kind = Kind::Truth, .has_gaps = true}); }
  Id input(const std::string& name, const ArrayName& array);

  /// An element-wise operator or function.
  Id call(std::string_view name, const std::vector<Id>& arguments);
  Id to_float(Id from, Id like, bool is_statistic = false);

  /// The result has the kind, the type and the gaps of the first argument, and its grid if that is still whole.
  Id apply(ArrayOperation operation, Shape shape);

  /// The same node as NumPy would have it if it is whole.
  Id typed(Id node, DType type);
  Id with_gaps(Id node);

  Id subscript(Id node, std::vector<Subscript> items);
  /// Gives it these new axes of length 1, counted in the result.
  Id with_axes(Id node, const std::vector<std::size_t>& axes);
  /// Removes axes of length 1.
  Id without_axes(Id node, const std::vector<std::size_t>& axes);
  Id broadcast(Id node, const Shape& shape);
  /// The result's axis i is the node's axis order[i].
  Id transposed(Id node, const std::vector<std::size_t>& order);
  Id reshaped(Id node, const Shape& shape);
  /// Repeats each cell across and down. `rows` is their axis.
  Id enlarged(Id node, std::size_t rows, std::array<std::size_t, 2> repeats);
  /// The positions along one axis of a shape, ready to broadcast with it.
  Id positions(const Shape& shape, std::size_t axis);
  Id stack(const std::vector<Id>& parts, std::size_t axis);
  Id product(Id a, Id b);

 private:
  Id view(Id node, View view, Shape shape);
  Shape common_shape(const std::vector<Id>& arguments) const;
  std::optional<Grid> common_grid(std::vector<Id> arguments, const Shape& shape) const;

  Expression& expression_;
  std::map<Id, std::string> names_;
};

/// From -count to count - 1, as in NumPy. Throws if there is no such axis.
std::size_t axis_among(std::ptrdiff_t axis, std::size_t count);

}  // namespace gpuc::calc
