// The nodes of a Builder that rearrange cells: subscripts, transposes, reshapes, stacks and matrix products.

#include <algorithm>
#include <numeric>

#include "base/fail.hpp"
#include "calc/parse/builder.hpp"

namespace gpuc::calc {
namespace {

struct SlicedAxis {
  View::Axis axis;
  std::size_t length;
};

// As Python's slice.indices(), for what becomes the view's axis `follows`.
SlicedAxis slice_axis(const Subscript& slice, std::size_t length, std::size_t follows) {
  if (slice.step == 0) fail_usage("the step of a slice cannot be 0");
  const auto size = narrow<std::ptrdiff_t>(length);
  const bool is_reversed = slice.step < 0;
  const std::ptrdiff_t lowest = is_reversed ? -1 : 0;
  const std::ptrdiff_t highest = size + lowest;
  const auto bound = [&](std::optional<std::ptrdiff_t> given, std::ptrdiff_t otherwise) {
    return given ? std::clamp(*given < 0 ? *given + size : *given, lowest, highest) : otherwise;
  };
  const std::ptrdiff_t start = bound(slice.start, is_reversed ? highest : lowest);
  const std::ptrdiff_t stop = bound(slice.stop, is_reversed ? lowest : highest);
  const auto span = narrow<std::size_t>(std::max<std::ptrdiff_t>(is_reversed ? start - stop : stop - start, 0));
  const auto step = narrow<std::size_t>(std::abs(slice.step));
  const std::size_t count = ceil_div(span, step);
  return {{follows, count == 0 ? 0 : narrow<std::size_t>(start), count > 1 ? step : 1, is_reversed}, count};
}

// The centre of each cell of the view lies on the centre of the cell that it shows.
std::optional<Grid> grid_through(const std::optional<Grid>& grid, const View& view) {
  if (!grid) return grid;
  const View::Axis& rows = view.axes[grid->axis];
  const View::Axis& columns = view.axes[grid->axis + 1];
  if (!rows.follows || columns.follows != *rows.follows + 1) return std::nullopt;
  const auto step = [](const View::Axis& axis) { return static_cast<double>(axis.step) * (axis.is_reversed ? -1 : 1); };
  const auto start = [&](const View::Axis& axis) { return static_cast<double>(axis.first) + (1 - step(axis)) / 2; };
  const Affine to_source{{start(columns), step(columns), 0, start(rows), 0, step(rows)}};
  Grid moved{*rows.follows, grid->geo, grid->rank, grid->is_moved || to_source != Affine()};
  if (to_source != Affine()) moved.geo = std::make_shared<const Georeferencing>(grid->geo->moved(to_source));
  return moved;
}

}  // namespace

Builder::Id Builder::view(Id node, View view, Shape shape) {
  const std::optional<Grid> grid = grid_through((*this)[node].grid, view);
  const Id id = apply({std::move(view), {node}}, std::move(shape));
  expression_.nodes[id].grid = grid;
  return id;
}

Builder::Id Builder::subscript(Id node, std::vector<Subscript> items) {
  using enum Subscript::Type;
  const Shape source = shape(node);
  const auto count = [&](Subscript::Type type) {
    return narrow<std::size_t>(std::ranges::count(items, type, &Subscript::type));
  };
  const std::size_t used = count(Position) + count(Slice);
  if (count(Ellipsis) > 1) fail_usage("only one ... is allowed");
  if (used > source.size()) fail("there are {} indices, but the shape is {}", used, format_shape(source));
  auto rest = std::ranges::find(items, Ellipsis, &Subscript::type);
  if (rest != items.end()) rest = items.erase(rest);
  items.insert(rest, source.size() - used, Subscript());

  View result;
  Shape lengths;
  for (const Subscript& item : items) {
    const std::size_t axis = result.axes.size();
    if (item.type == NewAxis) {
      lengths.push_back(1);
    } else if (item.type == Slice) {
      const SlicedAxis sliced = slice_axis(item, source[axis], lengths.size());
      result.axes.push_back(sliced.axis);
      lengths.push_back(sliced.length);
    } else {
      const auto size = narrow<std::ptrdiff_t>(source[axis]);
      const std::ptrdiff_t position = item.start.value();
      if (position < -size || position >= size)
        fail("index {} is outside axis {} of the shape {}", position, axis, format_shape(source));
      result.axes.push_back({{}, narrow<std::size_t>(position < 0 ? position + size : position)});
    }
  }
  return view(node, std::move(result), std::move(lengths));
}

Builder::Id Builder::with_axes(Id node, const std::vector<std::size_t>& axes) {
  std::vector<Subscript> items(shape(node).size() + axes.size());
  for (const std::size_t axis : axes) items[axis].type = Subscript::Type::NewAxis;
  return axes.empty() ? node : subscript(node, std::move(items));
}

Builder::Id Builder::without_axes(Id node, const std::vector<std::size_t>& axes) {
  std::vector<Subscript> items(shape(node).size());
  for (const std::size_t axis : axes) items[axis] = {Subscript::Type::Position, 0};
  return axes.empty() ? node : subscript(node, std::move(items));
}

Builder::Id Builder::broadcast(Id node, const Shape& shape) {
  const Shape own = this->shape(node);
  return own == shape ? node : view(node, View::broadcast(own, shape), shape);
}

Builder::Id Builder::transposed(Id node, const std::vector<std::size_t>& order) {
  const Shape source = shape(node);
  std::vector<std::size_t> all(source.size());
  std::iota(all.begin(), all.end(), 0);
  if (!std::ranges::is_permutation(order, all))
    fail("the axes must name each axis of the shape {} once", format_shape(source));
  if (order == all) return node;
  View result{std::vector<View::Axis>(source.size())};
  Shape lengths;
  for (const std::size_t axis : order) {
    result.axes[axis].follows = lengths.size();
    lengths.push_back(source[axis]);
  }
  return view(node, std::move(result), std::move(lengths));
}

Builder::Id Builder::reshaped(Id node, const Shape& shape) {
  const Shape own = this->shape(node);
  if (element_count(own) != element_count(shape))
    fail("cannot reshape {} to {}", format_shape(own), format_shape(shape));
  if (own == shape) return node;
  const Id id = apply({Reshape(), {node}}, shape);
  std::optional<Grid>& grid = expression_.nodes[id].grid;
  if (grid && grid->axis > 0) grid.reset();
  return id;
}

Builder::Id Builder::enlarged(Id node, std::size_t rows, std::array<std::size_t, 2> repeats) {
  const Node source = (*this)[node];
  const Id spaced = with_axes(node, {rows + 1, rows + 3});
  Shape repeated = shape(spaced);
  repeated[rows + 1] = repeats[1];
  repeated[rows + 3] = repeats[0];
  Shape lengths = source.shape;
  lengths[rows] *= repeats[1];
  lengths[rows + 1] *= repeats[0];
  const Id result = reshaped(broadcast(spaced, repeated), lengths);
  if (!source.grid) return result;
  const Affine to_source{{0, 1 / static_cast<double>(repeats[0]), 0, 0, 0, 1 / static_cast<double>(repeats[1])}};
  expression_.nodes[result].grid =
      Grid{rows, std::make_shared<const Georeferencing>(source.grid->geo->moved(to_source))};
  return result;
}

Builder::Id Builder::positions(const Shape& shape, std::size_t axis) {
  std::vector<std::size_t> later(shape.size() - 1 - axis);
  std::iota(later.begin(), later.end(), 1);
  return with_axes(add({Positions(), Kind::Whole, {shape[axis]}}), later);
}

// Each cell chooses its part by its position, so a stack fuses like any element-wise operation.
Builder::Id Builder::stack(const std::vector<Id>& parts, std::size_t axis) {
  for (const Id part : parts) {
    if (shape(part) != shape(parts[0]))
      fail("{}, but the parts of a stack need one shape", describe_shapes(parts[0], part));
  }
  Shape whole_shape = shape(parts[0]);
  whole_shape.insert(whole_shape.begin() + narrow<std::ptrdiff_t>(axis), parts.size());
  const Id position = positions(whole_shape, axis);
  const auto widened = [&](Id part) { return shape(part).empty() ? part : with_axes(part, {axis}); };
  Id chosen = widened(parts[0]);
  for (std::size_t i = 1; i < parts.size(); ++i)
    chosen = call("where", {call("<", {position, whole(i)}), chosen, widened(parts[i])});
  expression_.is_cell_by_cell = false;
  return broadcast(chosen, whole_shape);
}

Builder::Id Builder::product(Id a, Id b) {
  const Shape left = shape(a);
  const Shape right = shape(b);
  if (left.empty() || right.empty()) fail("{}, but @ takes no scalar; use *", describe_shapes(a, b));
  const auto batch_of = [](const Shape& own) { return own.size() > 2 ? Shape(own.begin(), own.end() - 2) : Shape(); };
  const std::size_t depth = right[right.size() > 1 ? right.size() - 2 : 0];
  const std::optional<Shape> common = broadcast_shapes(batch_of(left), batch_of(right));
  if (left.back() != depth || !common) fail("{}, which cannot be multiplied", describe_shapes(a, b));

  // With one matrix on the right, all the leading axes of the left are rows.
  const Shape batch = right.size() > 2 ? *common : Shape();
  const auto operand = [&](Id node, std::size_t missing_axis) {
    if ((*this)[node].has_gaps) node = call("where", {call("isnan", {node}), real(NAN), node});
    if (shape(node).size() == 1) node = with_axes(node, {missing_axis});
    if (batch.empty()) return node;
    Shape full = batch;
    const Shape own = shape(node);
    full.insert(full.end(), own.end() - 2, own.end());
    return broadcast(node, full);
  };
  const std::vector<Id> operands{operand(a, 0), operand(b, 1)};
  Shape lengths = shape(operands[0]);
  lengths.back() = shape(operands[1]).back();
  std::vector<std::size_t> added;
  if (left.size() == 1) added.push_back(lengths.size() - 2);
  if (right.size() == 1) added.push_back(lengths.size() - 1);

  const Node first = (*this)[operands[0]];
  const Node second = (*this)[operands[1]];
  const Kind kind = std::max(first.kind, second.kind);
  const Id zero = kind == Kind::Real ? to_float(real(0), operands[first.kind == kind ? 0 : 1]) : whole(0);
  Id result = depth == 0 ? broadcast(zero, lengths) : apply({Product{batch.size()}, operands}, lengths);
  Node& node = expression_.nodes[result];
  node.kind = std::max(kind, Kind::Whole);
  node.whole_type = promote(first.whole_type.value_or(DType::I64), second.whole_type.value_or(DType::I64));
  node.has_gaps = false;
  if (node.grid && node.grid->axis + 2 >= lengths.size()) node.grid.reset();
  if (kind == Kind::Truth) result = call("!=", {result, whole(0)});
  return without_axes(result, added);
}

Expression within_window(Expression expression, const CellWindow& window, std::array<std::size_t, 2> repeats) {
  Builder builder(expression);
  const Node result = builder[expression.result];
  const std::size_t rows = result.grid ? result.grid->axis : 0;
  shape_within({result.shape.begin() + narrow<std::ptrdiff_t>(rows), result.shape.end()}, window);
  std::vector<Subscript> items(rows);
  for (const auto& [first, count] : {std::pair(window.y, window.height), {window.x, window.width}})
    items.push_back({Subscript::Type::Slice, narrow<std::ptrdiff_t>(first), narrow<std::ptrdiff_t>(first + count)});
  const bool was_cell_by_cell = expression.is_cell_by_cell;
  expression.result = builder.subscript(expression.result, std::move(items));
  if (repeats[0] * repeats[1] > 1) expression.result = builder.enlarged(expression.result, rows, repeats);
  expression.is_cell_by_cell = was_cell_by_cell;
  return expression;
}

}  // namespace gpuc::calc
