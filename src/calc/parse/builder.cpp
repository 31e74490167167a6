// The element-wise nodes of a Builder, and what all nodes share. shapes.cpp has the rest.

#include "calc/parse/builder.hpp"

#include <algorithm>

#include "base/fail.hpp"

namespace gpuc::calc {

std::size_t axis_among(std::ptrdiff_t axis, std::size_t count) {
  const auto signed_count = narrow<std::ptrdiff_t>(count);
  if (axis < -signed_count || axis >= signed_count)
    fail("there is no axis {} among {}; they count from 0", axis, count);
  return narrow<std::size_t>(axis < 0 ? axis + signed_count : axis);
}

std::string Builder::describe_shapes(Id a, Id b) const {
  const auto describe = [&](Id node, const std::string& otherwise) {
    return fmt::format("{} is {}", names_.contains(node) ? names_.at(node) : otherwise, format_shape(shape(node)));
  };
  return describe(a, "the first") + " and " + describe(b, "the second");
}

Builder::Id Builder::add(Node node) {
  if (expression_.nodes.size() == max_expression_nodes)
    fail_usage("it has more than {} values and operations", max_expression_nodes);
  if (node.shape.size() > max_axes) fail("it has {} axes, and the limit is {}", node.shape.size(), max_axes);
  if (const std::size_t cells = element_count(node.shape); cells > max_expression_cells)
    fail("{} is {} cells, and the limit is {}", format_shape(node.shape), cells, max_expression_cells);
  node.is_from_map |= node.grid && node.grid->geo->is_placed();
  const auto inherit = [&](Id source) { node.is_from_map |= (*this)[source].is_from_map; };
  if (const auto* call = std::get_if<Call>(&node.what)) std::ranges::for_each(call->arguments, inherit);
  if (const auto* operation = std::get_if<ArrayOperation>(&node.what))
    std::ranges::for_each(operation->arguments, inherit);
  if (const auto* conversion = std::get_if<ToFloat>(&node.what)) inherit(conversion->from);
  expression_.nodes.push_back(std::move(node));
  return expression_.nodes.size() - 1;
}

Builder::Id Builder::whole(Integer value, Kind kind) {
  expression_.has_long_integers |= Bounds{value, value}.magnitude() > 1 << 24;
  return add(
      {.what = Literal{static_cast<double>(value), value}, .kind = kind, .constant = static_cast<double>(value)});
}

Builder::Id Builder::input(const std::string& name, const ArrayName& array) {
  expression_.inputs.push_back(name);
  Kind kind = is_float(array.dtype) ? Kind::Real : Kind::Whole;
  if (array.dtype == DType::Bool) kind = Kind::Truth;
  return add(
      {InputIndex{expression_.inputs.size() - 1}, kind, array.shape, array.grid, array.dtype, {}, array.has_gaps});
}

Builder::Id Builder::call(std::string_view name, const std::vector<Id>& arguments) {
  using enum Operation::Rule;
  const Operation* operation = find_operation(name);
  Node node{Call{operation, arguments}, Kind::Truth, common_shape(arguments)};
  node.grid = common_grid(arguments, node.shape);
  if (operation->rule == Adds || operation->rule == Grows || name == "<<") node.kind = Kind::Whole;
  for (const Id id : std::span(arguments).subspan(name == "where" ? 1 : 0)) {
    const Node& value = (*this)[id];
    node.kind = std::max(node.kind, value.kind);
    if (value.whole_type) node.whole_type = promote(node.whole_type.value_or(DType::Bool), *value.whole_type);
  }
  if (operation->rule == Bits && node.kind == Kind::Real) {
    fail_usage("'{}' needs whole numbers or conditions, not floats or a table's cells; {}", name,
               name == "^" ? "a power is **" : "put comparisons in parentheses, or convert an input with --dtype");
  }
  if (operation->rule == Real) node.kind = Kind::Real;
  if (operation->rule == Truth) node.kind = Kind::Truth;
  if (node.kind == Kind::Truth) node.whole_type = DType::Bool;
  if (node.kind == Kind::Whole && node.whole_type == DType::Bool) node.whole_type = DType::I64;
  expression_.has_long_integers |= node.kind == Kind::Whole && (operation->rule == Grows || name == "<<");

  Arguments constants{};
  bool is_constant = operation->reference != nullptr;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Node& argument = (*this)[arguments[i]];
    node.has_gaps |= argument.has_gaps && gap_rule_of(*operation) != GapRule::IsNan;
    is_constant &= argument.constant.has_value();
    constants.at(i) = argument.constant.value_or(0);
  }
  if (is_constant) node.constant = operation->reference(constants);
  return add(std::move(node));
}

Builder::Id Builder::to_float(Id from, Id like, bool is_statistic) {
  const Node& source = (*this)[from];
  return add({.what = ToFloat{from, like, is_statistic},
              .shape = source.shape,
              .grid = source.grid,
              .has_gaps = source.has_gaps});
}

Builder::Id Builder::apply(ArrayOperation operation, Shape shape) {
  const Node& source = (*this)[operation.arguments[0]];
  Node node{std::move(operation), source.kind, std::move(shape), source.grid, source.whole_type, {}, source.has_gaps};
  if (node.grid) {
    const std::size_t rows = node.grid->axis;
    const auto keeps = [&](std::size_t axis) {
      return axis < node.shape.size() && node.shape[axis] == source.shape[axis];
    };
    if (!keeps(rows) || !keeps(rows + 1)) node.grid.reset();
  }
  expression_.is_cell_by_cell = false;
  return add(std::move(node));
}

Builder::Id Builder::typed(Id node, DType type) {
  Node& own = expression_.nodes[node];
  own.whole_type = type;
  own.kind = type == DType::Bool ? Kind::Truth : Kind::Whole;
  expression_.is_cell_by_cell = false;
  return node;
}

Builder::Id Builder::with_gaps(Id node) {
  expression_.nodes[node].has_gaps = true;
  return node;
}

Shape Builder::common_shape(const std::vector<Id>& arguments) const {
  Shape common;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    for (const Id other : std::span(arguments).first(i)) {
      if (!broadcast_shapes(shape(other), shape(arguments[i])))
        fail("{}, which do not broadcast together", describe_shapes(other, arguments[i]));
    }
    common = broadcast_shapes(common, shape(arguments[i])).value();
  }
  return common;
}

// A grid that broadcasting stretches, or moves to other axes, says nothing of the result.
std::optional<Grid> Builder::common_grid(std::vector<Id> arguments, const Shape& shape) const {
  std::erase_if(arguments, [&](Id id) {
    const Node& node = (*this)[id];
    if (!node.grid || node.shape.size() != shape.size()) return true;
    const std::size_t rows = node.grid->axis;
    return node.shape[rows] != shape[rows] || node.shape[rows + 1] != shape[rows + 1];
  });
  std::ranges::sort(arguments, {}, [&](Id id) { return std::pair((*this)[id].grid->rank, id); });
  std::optional<Grid> common;
  for (const Id id : arguments) {
    const Grid& grid = *(*this)[id].grid;
    if (!common || (common->geo->empty() && !grid.geo->empty())) {
      common = grid;
    } else if (common->axis == grid.axis && common->geo != grid.geo) {
      Georeferencing geo = *common->geo;
      geo.complete_from(*grid.geo);
      common->geo = std::make_shared<const Georeferencing>(std::move(geo));
    }
  }
  return common;
}

}  // namespace gpuc::calc
