// The types of the steps that are not element-wise.

#include <cmath>
#include <numeric>

#include "calc/typer.hpp"

namespace gpuc::calc {
namespace {

// Of a sum of up to that many values. Nothing if it may pass integer_limits.
std::optional<Bounds> bounds_of_sum(const Bounds& values, std::size_t count) {
  const Bounds sum{std::min(values.least, values.least * count), std::max(values.most, values.most * count)};
  return sum.lies_within(integer_limits) ? std::optional(sum) : std::nullopt;
}

// Shows axis i of the source as axis places[i].
View placing(const std::vector<std::size_t>& places) {
  View view;
  for (const std::size_t place : places) view.axes.push_back({place});
  return view;
}

}  // namespace

Typer::Term Typer::positions(std::size_t count) {
  const auto count_up = [](std::size_t first, MutableBytes into) {
    const std::span<std::int32_t> values = mutable_view_as<std::int32_t>(into);
    std::iota(values.begin(), values.end(), narrow<std::int32_t>(first));
  };
  formula_.operands.push_back({AnnotatedArray(Array::deferred(DType::I32, {count}, count_up))});
  const std::size_t step = load({formula_.operands.size() - 1}).step;
  formula_.steps[step].bounds = {0, narrow<std::int32_t>(count)};
  return {.is_whole = true, .step = step};
}

Typer::Term Typer::to_float(Term from, const Term& like, bool is_statistic) {
  const bool is_long = like.is_whole && (like.is_wide || bounds_of_term(like).magnitude() > exact_in_f32);
  const bool prefers_wide = is_statistic ? !preferences_.narrows : preferences_.gives_wide;
  const bool is_f64 = preferences_.widens || (like.is_whole ? is_long || prefers_wide : own_type(like) == Type::F64);
  if (from.literal && !is_f64 && std::isfinite(from.literal->real)) {
    constexpr double largest = std::numeric_limits<float>::max();
    from.literal->real = std::clamp(from.literal->real, -largest, largest);
  }
  return {.step = as(from, is_f64 ? Type::F64 : Type::F32)};
}

Typer::Term Typer::apply(const ArrayOperation& operation, const Node& node, const std::vector<Term>& terms) {
  using enum Neighbourhood::Kind;
  const Term& source = terms[operation.arguments[0]];
  const auto* reduction = std::get_if<Reduction>(&operation.what);
  const auto* window = std::get_if<Neighbourhood>(&operation.what);
  Term result;
  if (const auto* matrices = std::get_if<Product>(&operation.what)) {
    result = product(*matrices, {source, terms[operation.arguments[1]]}, node.shape);
  } else if (std::holds_alternative<Reshape>(operation.what)) {
    result = reshaped(source, node.shape);
  } else if (reduction && reduction->combiner == Combiner::Sum) {
    result = summing(operation, source, reduction->block, node.shape);
  } else if (window && window->kind == Sum) {
    result = summing(operation, source, (2 * window->radius[0] + 1) * (2 * window->radius[1] + 1), node.shape);
  } else {
    result = keeping_type(operation, source, node.shape);
  }

  Step& step = formula_.steps[result.step];
  if (window && !window->skips_missing()) step.may_be_gap = true;
  if (reduction && reduction->gives_index) {
    step.may_be_gap |= reduction->skips_missing && !source.is_whole;
    step.type = Type::Short;
    step.bounds = {0, reduction->block - 1};
    result = {.is_whole = true, .step = result.step};
  }
  result.is_wide |= result.is_whole && !step.as<View>() && is_wide(node.whole_type.value_or(DType::Bool));
  return result;
}

Typer::Term Typer::keeping_type(ArrayOperation operation, Term source, Shape shape) {
  operation.arguments = {as(source, own_type(source))};
  Step step = formula_.steps[operation.arguments[0]];
  step.what = std::move(operation);
  step.shape = std::move(shape);
  source.literal.reset();
  source.step = add(std::move(step));
  return source;
}

// The cells are converted first, so that a kernel sums in the type that it reads.
Typer::Term Typer::summing(const ArrayOperation& operation, const Term& source, std::size_t count, Shape shape) {
  if (!source.is_whole) return keeping_type(operation, to_float(source, source, false), std::move(shape));
  const Bounds values = bounds_of_term(source);
  const std::optional<Bounds> sum = bounds_of_sum(values, count);
  const Bounds bounds = sum.value_or(Bounds{values.least < 0 ? integer_limits.least : 0, integer_limits.most});
  const Term widened{.is_whole = true,
                     .is_wide = source.is_wide,
                     .step = as(source, bounds.lies_within(short_limits) ? Type::Short : Type::Long)};
  const Term result = keeping_type(operation, widened, std::move(shape));
  formula_.steps[result.step].bounds = bounds;
  formula_.steps[result.step].may_overflow |= !sum;
  return result;
}

// An input is in row-major order already, so it only takes the new shape.
Typer::Term Typer::reshaped(const Term& source, const Shape& shape) {
  const auto* input = source.literal ? nullptr : std::get_if<InputIndex>(&formula_.steps[source.step].what);
  if (!input || !formula_.operands[input->index].grain.empty()) return keeping_type({Reshape()}, source, shape);
  Operand operand = formula_.operands[input->index];
  Array values = operand.array.values();
  ArrayInfo info = operand.array.info();
  values.reshape(shape);
  if (info.mask) info.mask->reshape(shape);
  operand.array = AnnotatedArray(values, info);
  formula_.operands.push_back(std::move(operand));
  return load({formula_.operands.size() - 1});
}

// The matrix kernels know neither gaps nor overflow, so they get only what is sure to have none.
Typer::Term Typer::product(const Product& product, const std::array<Term, 2>& operands, const Shape& shape) {
  const std::array<Step, 2> steps{formula_.steps[operands[0].step], formula_.steps[operands[1].step]};
  const bool are_whole = operands[0].is_whole && operands[1].is_whole;
  Step step{.type = Type::Short, .shape = shape};
  bool suits_kernels = !steps[0].may_overflow && !steps[1].may_overflow;
  if (are_whole) {
    const std::optional<Bounds> term =
        find_integer_operation("*")->bounds(std::array{steps[0].bounds, steps[1].bounds});
    step.bounds = (term ? bounds_of_sum(*term, steps[0].shape.back()) : term).value_or(integer_limits);
    const auto is_short = [](const Step& one) { return one.bounds.lies_within(short_limits) && !one.may_be_gap; };
    suits_kernels &= is_short(step) && is_short(steps[0]) && is_short(steps[1]);
  } else {
    step.type = float_type(*find_operation("*"), operands, false);
  }
  if (!suits_kernels) return sum_of_products(product.batch_axes, operands, shape);
  step.what = ArrayOperation{product, {as(operands[0], step.type), as(operands[1], step.type)}};
  return {.is_whole = are_whole,
          .is_wide = are_whole && (operands[0].is_wide || operands[1].is_wide),
          .step = add(std::move(step))};
}

// Over the cells [batch..., rows..., k, n], which are never stored.
Typer::Term Typer::sum_of_products(std::size_t batch_axes, const std::array<Term, 2>& operands, const Shape& shape) {
  const std::size_t depth_axis = shape.size() - 1;
  Shape cells = shape;
  cells.insert(cells.end() - 1, formula_.steps[operands[0].step].shape.back());
  std::vector<std::size_t> left_places(shape.size());
  std::iota(left_places.begin(), left_places.end(), 0);
  std::vector<std::size_t> right_places = left_places;
  right_places.resize(batch_axes);
  right_places.insert(right_places.end(), {depth_axis, depth_axis + 1});

  const Term left = keeping_type({placing(left_places)}, operands[0], cells);
  const Term right = keeping_type({placing(right_places)}, operands[1], cells);
  Term sum = apply(*find_operation("*"), {left, right}, false);
  while (cells[depth_axis] > 1) {
    const Reduction reduction = Reduction::along(cells, depth_axis);
    cells[depth_axis] = ceil_div(cells[depth_axis], reduction.block);
    sum = summing({reduction}, sum, reduction.block, cells);
  }
  View without_depth = placing(left_places);
  without_depth.axes.insert(without_depth.axes.end() - 1, View::Axis());
  return keeping_type({without_depth}, sum, shape);
}

}  // namespace gpuc::calc
