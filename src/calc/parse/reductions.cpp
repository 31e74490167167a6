// NumPy's reductions, and softmax, in terms of the operations in calc/array_operations.hpp.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

#include "base/fail.hpp"
#include "calc/parse/functions.hpp"

namespace gpuc::calc {
namespace {

using Id = Builder::Id;
using Axes = std::vector<std::size_t>;

Id reduce_blocks(Builder& builder, Id node, const Reduction& reduction) {
  Shape shape = builder.shape(node);
  shape[reduction.axis] = ceil_div(shape[reduction.axis], reduction.block);
  return builder.apply({reduction, {node}}, std::move(shape));
}

// What a reduction is given, and how its result is shaped.
struct Reducing {
  explicit Reducing(const Parameters& call)
      : builder(call.builder()),
        array(call.array("a")),
        shape(builder.shape(array)),
        skips_missing(call.function().starts_with("nan")),
        keeps_axes(call.number("keepdims", 0) != 0) {
    axes.resize(call.has("axis") ? 0 : shape.size());
    std::iota(axes.begin(), axes.end(), 0);
    if (call.has("axis")) {
      for (const std::ptrdiff_t axis : call.integers("axis")) axes.push_back(axis_among(axis, shape.size()));
    }
    std::ranges::sort(axes);
    if (std::ranges::adjacent_find(axes) != axes.end()) fail_usage("an axis is given twice");
    kept_shape = shape;
    for (const std::size_t axis : axes) count *= std::exchange(kept_shape[axis], 1);
  }

  Id over(Id node, Combiner combiner, bool skips = false) const { return reduce(builder, node, combiner, axes, skips); }
  Id finished(Id node) const { return keeps_axes ? node : builder.without_axes(node, axes); }
  Id filled_with(Id value) const { return builder.broadcast(value, kept_shape); }

  Id as_statistic(Id node) const { return builder.to_float(node, array, true); }
  Id zero_where_missing(Id node) const {
    return skips_missing ? builder.call("where", {builder.call("isnan", {array}), builder.whole(0), node}) : node;
  }
  Id counted() const {
    return skips_missing ? over(builder.call("not", {builder.call("isnan", {array})}), Combiner::Sum)
                         : builder.whole(count);
  }
  // Where every cell was skipped, and some may have been gaps.
  Id gap_unless_any(Id node, Id counts) const {
    return skips_missing && builder[array].has_gaps ? builder.call("where", {counts, node, builder.gap()}) : node;
  }
  void require_cells(std::string_view function) const {
    if (count == 0) fail("{} has no cells to choose from in the shape {}", function, format_shape(shape));
  }

  Builder& builder;
  Id array;
  Shape shape;
  bool skips_missing;
  bool keeps_axes;
  Axes axes;
  Shape kept_shape;
  std::size_t count = 1;  // Of the cells behind each result.
};

Id sum(const Parameters& call) {
  const Reducing reducing(call);
  Builder& builder = reducing.builder;
  const Node source = builder[reducing.array];
  const Id total = reducing.over(reducing.zero_where_missing(reducing.array), Combiner::Sum);
  if (source.kind == Kind::Real) return reducing.finished(total);
  const DType type = source.whole_type.value_or(DType::I64);
  const Id own = total == reducing.array ? builder.call("+", {total, builder.whole(0)}) : total;
  return reducing.finished(builder.typed(own, is_signed(type) || type == DType::Bool ? DType::I64 : DType::U64));
}

Id count_nonzero(const Parameters& call) {
  const Reducing reducing(call);
  Builder& builder = reducing.builder;
  const Id truths = builder.call("!=", {reducing.array, builder.whole(0)});
  return reducing.finished(builder.typed(reducing.over(truths, Combiner::Sum), DType::I64));
}

Id mean_of(const Reducing& reducing, Id values, Id counts) {
  const Id total = reducing.over(reducing.zero_where_missing(values), Combiner::Sum);
  return reducing.builder.call("/", {total, reducing.as_statistic(counts)});
}

Id mean(const Parameters& call) {
  const Reducing reducing(call);
  const Id counts = reducing.counted();
  return reducing.finished(
      reducing.gap_unless_any(mean_of(reducing, reducing.as_statistic(reducing.array), counts), counts));
}

// In two passes, as NumPy does it, so that a large mean costs no digits.
Id variance(const Parameters& call) {
  const Reducing reducing(call);
  Builder& builder = reducing.builder;
  const Id values = reducing.as_statistic(reducing.array);
  const Id counts = reducing.counted();
  const Id squares = builder.call("square", {builder.call("-", {values, mean_of(reducing, values, counts)})});
  const Id freedom = builder.call("-", {reducing.as_statistic(counts), builder.real(call.number("ddof", 0))});
  const Id no_freedom = builder.real(reducing.skips_missing ? NAN : 0);
  const Id divisor = builder.call("where", {builder.call(">", {freedom, builder.real(0)}), freedom, no_freedom});
  return reducing.finished(reducing.gap_unless_any(mean_of(reducing, squares, divisor), counts));
}

Id deviation(const Parameters& call) { return call.builder().call("sqrt", {variance(call)}); }

template <Combiner Which>
Id extreme(const Parameters& call) {
  const Reducing reducing(call);
  reducing.require_cells(call.function());
  return reducing.finished(reducing.over(reducing.array, Which, reducing.skips_missing));
}

template <Combiner Which>
Id any_or_all(const Parameters& call) {
  const Reducing reducing(call);
  Builder& builder = reducing.builder;
  const Id truths = builder.call("!=", {reducing.array, builder.whole(0)});
  const Id answer = reducing.count == 0 ? reducing.filled_with(builder.whole(Which == Combiner::Min ? 1 : 0))
                                        : reducing.over(truths, Which);
  return reducing.finished(builder.typed(answer, DType::Bool));
}

// Along a long axis, this finds the block that has the extreme, and takes that block's own answer.
// NOLINTNEXTLINE(misc-no-recursion): each level is hundreds of times shorter.
Id index_of_extreme(Builder& builder, Id node, Combiner combiner, std::size_t axis, bool skips_missing) {
  Reduction reduction = Reduction::along(builder.shape(node), axis);
  reduction.combiner = combiner;
  reduction.skips_missing = skips_missing;
  reduction.gives_index = true;
  const Id within_blocks = builder.typed(reduce_blocks(builder, node, reduction), DType::I64);
  if (builder.shape(within_blocks)[axis] == 1) return within_blocks;
  reduction.gives_index = false;
  const Id best = index_of_extreme(builder, reduce_blocks(builder, node, reduction), combiner, axis, skips_missing);
  const Id is_best = builder.call("==", {builder.positions(builder.shape(within_blocks), axis), best});
  const Id within_best =
      reduce(builder, builder.call("where", {is_best, within_blocks, builder.whole(0)}), Combiner::Max, {axis});
  return builder.typed(builder.call("+", {builder.call("*", {best, builder.whole(reduction.block)}), within_best}),
                       DType::I64);
}

template <Combiner Which>
Id arg_extreme(const Parameters& call) {
  const Reducing reducing(call);
  Builder& builder = reducing.builder;
  reducing.require_cells(call.function());
  if (call.has("axis") && call.list("axis")) fail_usage("{} takes one axis", call.function());
  const Id array = call.has("axis") ? reducing.array : builder.reshaped(reducing.array, {reducing.count});
  const Id index =
      index_of_extreme(builder, array, Which, call.has("axis") ? reducing.axes[0] : 0, reducing.skips_missing);
  return reducing.finished(builder.reshaped(index, reducing.kept_shape));
}

// The axes stay. With `is_list`, the percents have an axis before them.
Id percentiles_over(Builder& builder, Id values, const Axes& axes, Percentile percentile, bool is_list) {
  // The reduced axes are brought together, where the first of them is.
  const std::size_t rank = builder.shape(values).size();
  Axes order;
  for (std::size_t axis = 0; axis < rank; ++axis) {
    if (!axes.empty() && axis == axes[0]) order.insert(order.end(), axes.begin(), axes.end());
    if (std::ranges::count(axes, axis) == 0) order.push_back(axis);
  }
  values = builder.transposed(values, order);
  if (is_list) {
    order.insert(order.begin(), 0);
    for (std::size_t& axis : std::span(order).subspan(1)) ++axis;
    Shape shape = builder.shape(values);
    shape.insert(shape.begin(), percentile.percents.size());
    values = builder.broadcast(builder.with_axes(values, {0}), shape);
  }
  percentile.first_axis = (axes.empty() ? 0 : axes[0]) + (is_list ? 1 : 0);
  percentile.axis_count = axes.size();
  Shape shape = builder.shape(values);
  std::ranges::fill(std::span(shape).subspan(percentile.first_axis, axes.size()), 1);
  const bool has_no_values = element_count(builder.shape(values)) == 0;
  const Id result = has_no_values ? builder.broadcast(builder.to_float(builder.real(NAN), values), shape)
                                  : builder.apply({std::move(percentile), {values}}, shape);
  Axes back(order.size());
  for (std::size_t axis = 0; axis < order.size(); ++axis) back[order[axis]] = axis;
  return builder.transposed(result, back);
}

Id percentile(const Parameters& call) {
  const Reducing reducing(call);
  Builder& builder = reducing.builder;
  const bool is_median = call.function().ends_with("median");
  const double whole = call.function().ends_with("quantile") ? 1 : 100;
  std::vector<double> percents = is_median ? std::vector{50.0} : call.numbers("q");
  if (percents.empty()) fail_usage("q cannot be an empty list");
  for (double& percent : percents) {
    if (!(percent >= 0) || percent > whole) fail_usage("q must be from 0 to {}, not {}", whole, percent);
    percent *= 100 / whole;
  }
  const bool is_list = !is_median && call.list("q");
  const Percentile wanted{.percents = percents, .skips_missing = reducing.skips_missing, .is_median = is_median};
  const Id result = percentiles_over(builder, reducing.as_statistic(reducing.array), reducing.axes, wanted, is_list);
  Axes reduced = reducing.keeps_axes ? Axes() : reducing.axes;
  for (std::size_t& axis : reduced) axis += is_list ? 1 : 0;
  return builder.without_axes(result, reduced);
}

Id softmax(const Parameters& call) {
  Builder& builder = call.builder();
  const Id array = call.array("x");
  const Id values = builder.to_float(array, array);
  const Shape shape = builder.shape(values);
  const std::size_t axis = axis_among(call.integer("axis", -1), shape.size());
  if (shape[axis] == 0) return values;
  if (axis + 1 == shape.size() && shape[axis] <= Softmax::longest_row)
    return builder.apply({Softmax(), {values}}, shape);
  const Id powers = builder.call("exp", {builder.call("-", {values, reduce(builder, values, Combiner::Max, {axis})})});
  return builder.call("/", {powers, reduce(builder, powers, Combiner::Sum, {axis})});
}

constexpr std::string_view plain_parameters = "a axis keepdims";
constexpr std::string_view variance_parameters = "a axis ddof keepdims";
constexpr std::string_view percentile_parameters = "a q axis keepdims";

constexpr auto reductions = std::to_array<Function>({
    {"sum", plain_parameters, sum},
    {"nansum", plain_parameters, sum},
    {"count_nonzero", plain_parameters, count_nonzero},
    {"mean", plain_parameters, mean},
    {"nanmean", plain_parameters, mean},
    {"var", variance_parameters, variance},
    {"nanvar", variance_parameters, variance},
    {"std", variance_parameters, deviation},
    {"nanstd", variance_parameters, deviation},
    {"min", plain_parameters, extreme<Combiner::Min>},
    {"nanmin", plain_parameters, extreme<Combiner::Min>},
    {"max", plain_parameters, extreme<Combiner::Max>},
    {"nanmax", plain_parameters, extreme<Combiner::Max>},
    {"any", plain_parameters, any_or_all<Combiner::Max>},
    {"all", plain_parameters, any_or_all<Combiner::Min>},
    {"argmin", plain_parameters, arg_extreme<Combiner::Min>},
    {"nanargmin", plain_parameters, arg_extreme<Combiner::Min>},
    {"argmax", plain_parameters, arg_extreme<Combiner::Max>},
    {"nanargmax", plain_parameters, arg_extreme<Combiner::Max>},
    {"median", plain_parameters, percentile},
    {"nanmedian", plain_parameters, percentile},
    {"percentile", percentile_parameters, percentile},
    {"nanpercentile", percentile_parameters, percentile},
    {"quantile", percentile_parameters, percentile},
    {"nanquantile", percentile_parameters, percentile},
    {"softmax", "x axis", softmax},
});

}  // namespace

std::span<const Function> reduction_functions() { return reductions; }

Id reduce(Builder& builder, Id node, Combiner combiner, const Axes& axes, bool skips_missing) {
  for (const std::size_t axis : std::views::reverse(axes)) {
    if (Shape shape = builder.shape(node); shape[axis] == 0) {
      shape[axis] = 1;
      const Id zero = builder.whole(0);
      node = builder.broadcast(builder[node].kind == Kind::Real ? builder.to_float(zero, node) : zero, shape);
    }
    while (builder.shape(node)[axis] > 1) {
      Reduction reduction = Reduction::along(builder.shape(node), axis);
      reduction.combiner = combiner;
      reduction.skips_missing = skips_missing;
      node = reduce_blocks(builder, node, reduction);
    }
  }
  return node;
}

Expression percentiles_of(Expression expression, const std::vector<double>& percents) {
  Builder builder(expression);
  const Id result = expression.result;
  const bool is_real = builder[result].kind == Kind::Real;
  const Id values = is_real ? builder.call("where", {builder.call("isfinite", {result}), result, builder.real(NAN)})
                            : builder.to_float(result, result, true);
  Axes axes(builder.shape(result).size());
  std::iota(axes.begin(), axes.end(), 0);
  expression.result = percentiles_over(builder, values, axes, {.percents = percents, .skips_missing = true}, true);
  return expression;
}

}  // namespace gpuc::calc
