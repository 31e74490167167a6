#include "calc/parse/functions.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/fail.hpp"
#include "base/text.hpp"

namespace gpuc::calc {
namespace {

using Id = Builder::Id;

double constant_number(const Builder& builder, Id node, std::string_view what) {
  if (!builder[node].constant) fail_usage("{} must be a number, not an array", what);
  return *builder[node].constant;
}

Id reshape(const Parameters& call) {
  const Id array = call.array("a");
  const std::vector<std::ptrdiff_t> lengths = call.integers("shape");
  if (std::ranges::count(lengths, -1) > 1 || std::ranges::any_of(lengths, [](auto length) { return length < -1; }))
    fail_usage("one length may be -1, and the others cannot be negative");
  Shape shape;
  for (const std::ptrdiff_t length : lengths) shape.push_back(narrow<std::size_t>(std::abs(length)));
  const Shape own = call.builder().shape(array);
  if (const auto open = std::ranges::find(lengths, -1); open != lengths.end()) {
    const std::size_t known = element_count(shape);
    if (known == 0 || element_count(own) % known != 0)
      fail("cannot reshape {} into parts of {}", format_shape(own), known);
    shape[narrow<std::size_t>(open - lengths.begin())] = element_count(own) / known;
  }
  return call.builder().reshaped(array, shape);
}

Id flattened(Builder& builder, Id array) { return builder.reshaped(array, {element_count(builder.shape(array))}); }

Id ravel(const Parameters& call) { return flattened(call.builder(), call.array("a")); }

Id transpose(const Parameters& call) {
  const Id array = call.array("a");
  const std::size_t rank = call.builder().shape(array).size();
  std::vector<std::size_t> order(call.has("axes") ? 0 : rank);
  std::iota(order.rbegin(), order.rend(), 0);
  if (call.has("axes")) {
    for (const std::ptrdiff_t axis : call.integers("axes")) order.push_back(axis_among(axis, rank));
  }
  return call.builder().transposed(array, order);
}

Id stack(const Parameters& call) {
  const std::vector<Id>* parts = call.list("arrays");
  if (!parts || parts->empty()) fail_usage("stack takes a list of arrays, as in stack([a, b], axis=0)");
  const std::size_t rank = call.builder().shape(parts->front()).size();
  return call.builder().stack(*parts, axis_among(call.integer("axis", 0), rank + 1));
}

Id matrix_product(const Parameters& call) {
  const Id a = call.array("a");
  return call.builder().product(a, call.array("b"));
}

Id dot(const Parameters& call) {
  Builder& builder = call.builder();
  const Id a = call.array("a");
  const Id b = call.array("b");
  if (builder.shape(b).size() > 2) fail("dot takes a vector or a matrix second; for a batch, use @");
  return builder.shape(a).empty() || builder.shape(b).empty() ? builder.call("*", {a, b}) : builder.product(a, b);
}

Id squeeze(const Parameters& call) {
  const Id array = call.array("a");
  const Shape shape = call.builder().shape(array);
  std::vector<std::size_t> axes;
  for (std::size_t axis = 0; axis < shape.size() && !call.has("axis"); ++axis) {
    if (shape[axis] == 1) axes.push_back(axis);
  }
  for (const std::ptrdiff_t axis : call.has("axis") ? call.integers("axis") : std::vector<std::ptrdiff_t>()) {
    if (shape[axes.emplace_back(axis_among(axis, shape.size()))] != 1)
      fail("axis {} of the shape {} is not of length 1", axis, format_shape(shape));
  }
  return call.builder().without_axes(array, axes);
}

Id length(const Parameters& call) {
  const Shape shape = call.builder().shape(call.array("a"));
  return call.builder().whole(shape[axis_among(0, shape.size())]);
}

Id clip(const Parameters& call) {
  Id value = call.array("a");
  if (call.has("min")) value = call.builder().call("maximum", {value, call.array("min")});
  return call.has("max") ? call.builder().call("minimum", {value, call.array("max")}) : value;
}

// As NumPy does it: by scaling, rounding, and scaling back.
Id round_to(const Parameters& call) {
  Builder& builder = call.builder();
  const Id array = call.array("a");
  const std::ptrdiff_t decimals = call.integer("decimals", 0);
  if (decimals == 0 || (decimals > 0 && builder[array].kind != Kind::Real)) return builder.call("round", {array});
  const Id scale = builder.real(std::pow(10.0, static_cast<double>(std::abs(decimals))));
  const Id whole = builder.call("round", {builder.call(decimals > 0 ? "*" : "/", {array, scale})});
  return builder.call(decimals > 0 ? "/" : "*", {whole, scale});
}

// Compares each cell of `array` with every one of `others`, and combines the answers.
Id compare_with_all(Builder& builder, Id array, std::string_view sign, Id others, Combiner combiner) {
  const std::size_t last = builder.shape(array).size();
  const Id answers = builder.call(sign, {builder.with_axes(array, {last}), flattened(builder, others)});
  return builder.without_axes(reduce(builder, answers, combiner, {last}), {last});
}

Id is_in(const Parameters& call) {
  Builder& builder = call.builder();
  const Id array = call.array("element");
  const std::vector<Id>* values = call.list("test_elements");
  const std::optional<Id> others = values ? std::nullopt : std::optional(call.array("test_elements"));
  Id found = builder.call("and", {array, builder.whole(0)});
  if (others && element_count(builder.shape(*others)) > 0)
    found = compare_with_all(builder, array, "==", *others, Combiner::Max);
  for (const Id value : values ? *values : std::vector<Id>()) {
    if (!builder.shape(value).empty()) fail_usage("a list of values to look for holds single numbers");
    found = builder.call("or", {found, builder.call("==", {array, value})});
  }
  return builder.typed(call.number("invert", 0) != 0 ? builder.call("not", {found}) : found, DType::Bool);
}

// By counting the edges that lie above each value. NaN has none above it, as in NumPy.
Id digitize(const Parameters& call) {
  Builder& builder = call.builder();
  const Id array = call.array("x");
  const std::string_view sign = call.number("right", 0) != 0 ? "<=" : "<";
  const std::vector<Id>* edges = call.list("bins");
  if (!edges) {
    const Id bins = call.array("bins");
    const Id above = compare_with_all(builder, array, sign, bins, Combiner::Sum);
    const std::size_t count = element_count(builder.shape(bins));
    const Id below = builder.call("-", {builder.whole(count), above});
    if (count < 2) return builder.typed(below, DType::I64);
    const auto edge = [&](std::ptrdiff_t i) {
      return builder.subscript(flattened(builder, bins), {{Subscript::Type::Position, i}});
    };
    return builder.typed(builder.call("where", {builder.call(">", {edge(0), edge(-1)}), above, below}), DType::I64);
  }
  const std::vector<double> values = call.numbers("bins");
  const bool rises = std::ranges::is_sorted(values);
  if (!rises && !std::ranges::is_sorted(values, std::greater())) fail_usage("the bins must rise or fall");
  Id above = builder.call("and", {array, builder.whole(0)});
  for (const Id edge : *edges) above = builder.call("+", {above, builder.call(sign, {array, edge})});
  return builder.typed(rises ? builder.call("-", {builder.whole(values.size()), above}) : above, DType::I64);
}

Id nan_to_num(const Parameters& call) {
  Builder& builder = call.builder();
  const Id array = call.array("x");
  Id finite = array;
  if (builder[array].kind == Kind::Real) {
    for (const auto& [name, sign] : {std::pair("posinf", 1.0), {"neginf", -1.0}}) {
      const double largest = sign * std::numeric_limits<double>::max();
      const Id stand_in = call.has(name) ? call.array(name) : builder.to_float(builder.real(largest), array);
      finite = builder.call("where", {builder.call("==", {array, builder.real(sign * INFINITY)}), stand_in, finite});
    }
  }
  const Id is_missing = builder.call("isnan", {array});
  return builder.call("where", {is_missing, call.has("nan") ? call.array("nan") : builder.whole(0), finite});
}

constexpr auto other_functions = std::to_array<Function>({
    {"reshape", "a shape", reshape},
    {"ravel", "a", ravel},
    {"flatten", "a", ravel},
    {"transpose", "a axes", transpose},
    {"stack", "arrays axis", stack},
    {"matmul", "a b", matrix_product},
    {"dot", "a b", dot},
    {"squeeze", "a axis", squeeze},
    {"len", "a", length},
    {"clip", "a min max", clip},
    {"round", "a decimals", round_to},
    {"isin", "element test_elements invert", is_in},
    {"digitize", "x bins right", digitize},
    {"nan_to_num", "x nan posinf neginf", nan_to_num},
});

}  // namespace

std::ptrdiff_t constant_integer(const Builder& builder, Id node, std::string_view what) {
  const double value = constant_number(builder, node, what);
  if (value != std::trunc(value) || std::abs(value) > 0x1p53)
    fail_usage("{} must be a whole number, not {}", what, value);
  return static_cast<std::ptrdiff_t>(value);
}

Parameters::Parameters(Builder& builder, std::string_view function, std::string_view names,
                       std::vector<Argument> arguments)
    : builder_(builder), function_(function) {
  const std::vector<std::string_view> known = split(names, ' ');
  const std::string listed = join({known.begin(), known.end()}, ", ");
  if (arguments.size() > known.size()) fail_usage("{} takes at most {} arguments: {}", function, known.size(), listed);
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string name = arguments[i].keyword.empty() ? std::string(known[i]) : arguments[i].keyword;
    if (std::ranges::count(known, name) == 0) fail_usage("{} has no '{}'; it takes {}", function, name, listed);
    if (!arguments_.emplace(name, std::move(arguments[i])).second) fail_usage("'{}' is given twice", name);
  }
}

bool Parameters::has(std::string_view name) const {
  const auto found = arguments_.find(name);
  return found != arguments_.end() && (found->second.node || found->second.items);
}

const Argument& Parameters::require(std::string_view name) const {
  if (!has(name)) fail_usage("{} needs its argument '{}'", function_, name);
  return arguments_.find(name)->second;
}

Id Parameters::array(std::string_view name) const {
  const Argument& argument = require(name);
  if (argument.items && argument.items->empty()) fail_usage("'{}' cannot be an empty list", name);
  return argument.node ? *argument.node : builder_.stack(argument.items.value(), 0);
}

const std::vector<Id>* Parameters::list(std::string_view name) const {
  const Argument& argument = require(name);
  return argument.items ? &*argument.items : nullptr;
}

std::vector<Id> Parameters::nodes(std::string_view name) const {
  return list(name) ? *list(name) : std::vector{array(name)};
}

double Parameters::number(std::string_view name, std::optional<double> otherwise) const {
  return otherwise && !has(name) ? *otherwise : constant_number(builder_, array(name), name);
}

std::ptrdiff_t Parameters::integer(std::string_view name, std::optional<std::ptrdiff_t> otherwise) const {
  return otherwise && !has(name) ? *otherwise : constant_integer(builder_, array(name), name);
}

std::vector<double> Parameters::numbers(std::string_view name) const {
  std::vector<double> values;
  for (const Id node : nodes(name)) values.push_back(constant_number(builder_, node, name));
  return values;
}

std::vector<std::ptrdiff_t> Parameters::integers(std::string_view name) const {
  std::vector<std::ptrdiff_t> values;
  for (const Id node : nodes(name)) values.push_back(constant_integer(builder_, node, name));
  return values;
}

const Function* find_function(std::string_view name) {
  for (const std::span<const Function> table : {reduction_functions(), neighbourhood_functions(), {other_functions}}) {
    if (const auto found = std::ranges::find(table, name, &Function::name); found != table.end()) return &*found;
  }
  return nullptr;
}

}  // namespace gpuc::calc
