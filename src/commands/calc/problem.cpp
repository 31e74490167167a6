#include "commands/calc/problem.hpp"

#include <cmath>

#include "base/fail.hpp"
#include "calc/typing.hpp"
#include "commands/calc/inputs.hpp"

namespace gpuc::calc {
namespace {

// A file's own is kept, unless it is as likely a result as 0 and 1 are.
Marker choose_marker(const Request& request, const Problem& problem) {
  const auto is_rounded = [&](const NoData& nodata) {
    return nodata.long_integer && is_long_integer(problem.result.dtype);
  };
  if (request.result_nodata) {
    if (is_rounded(*request.result_nodata)) fail("--result-nodata must be a value that f64 holds, such as 0 or -1");
    return {request.result_nodata->value, Marker::Origin::ResultOption};
  }
  if (request.nodata)
    return is_rounded(*request.nodata) ? Marker() : Marker{request.nodata->value, Marker::Origin::InputOption};
  for (const ArrayInput& input : problem.inputs) {
    if (input.nodata) return {std::abs(*input.nodata) <= 1 && is_float(problem.result.dtype) ? NAN : *input.nodata};
  }
  return {};
}

// A raster of zones has only rows and columns, and serves every band or date of the result.
AnnotatedArray zones_over(const ArrayInput& zones, const Node& result, const std::optional<CellWindow>& window) {
  ArrayInfo info = zones.array.info();
  info.nodata = zones.nodata;
  Array labels = zones.array.values();
  Shape shape = info.shape;
  const std::size_t rows = result.grid ? result.grid->axis : 0;
  if (shape.size() == 2 && result.shape.size() > 2) shape.resize(result.shape.size() - rows, 1);
  if (shape.size() == 2 && shape[1] == 1 && result.shape.size() == 1) shape.pop_back();  // A table of one column.
  if (broadcast_shapes(shape, result.shape) != result.shape || shape.size() + rows < result.shape.size())
    fail("{}: the zones are {}, but the result is {}", zones.path, format_shape(info.shape),
         format_shape(result.shape));
  labels.reshape(shape);
  if (info.mask) info.mask->reshape(shape);
  const Shape layer(result.shape.end() - narrow<std::ptrdiff_t>(shape.size()), result.shape.end());
  const AnnotatedArray part = spread_over(AnnotatedArray(labels, info), layer, window);
  Shape whole = result.shape;
  std::ranges::copy_backward(part.info().shape, whole.end());
  return spread_over(part, whole, {});
}

}  // namespace

Formula Problem::formula_of_percentiles(const std::vector<double>& percents) const {
  return assign_types(percentiles_of(expression, percents), operands, requested_dtype).formula;
}

Problem pose(const Request& request, OpenFiles& rasters, Job& job) {
  const Inputs inputs = open_inputs(request, rasters, job);
  Names names(request.definitions.begin(), request.definitions.end());
  for (const auto& [name, source] : request.sources)
    names[name] = inputs.used.contains(name) ? inputs.used.at(name).description() : ArrayName{DType::F32};
  Problem problem{.expression = parse_expression(request.expression, names), .requested_dtype = request.dtype};
  Expression& expression = problem.expression;
  if (inputs.zones) {
    if (inputs.repeats != std::array<std::size_t, 2>{1, 1}) fail_usage("zones cannot go with a size that enlarges");
    problem.zones = zones_over(*inputs.zones, expression.nodes[expression.result], inputs.window);
  }
  if (inputs.window) expression = within_window(std::move(expression), *inputs.window, inputs.repeats);

  std::vector<std::string> used = expression.inputs;
  for (const std::string& name : used) problem.operands.push_back(inputs.used.at(name).operand());
  std::ranges::sort(used, {}, [&](const std::string& name) { return inputs.used.at(name).position; });
  for (const std::string& name : used) problem.inputs.push_back(inputs.used.at(name).input);

  auto [formula, dtype] = assign_types(expression, problem.operands, request.dtype);
  problem.formula = std::move(formula);
  problem.result = {dtype, problem.formula.shape()};
  if (const std::optional<Grid>& grid = expression.nodes[expression.result].grid) {
    problem.is_stack = grid->axis > 0;
    if (!problem.is_stack) problem.result.geo = *grid->geo;
  }
  problem.marker = choose_marker(request, problem);
  job.log.detail(fmt::format("kernel: {} steps on {} cells, {} f64", problem.formula.steps.size(),
                             format_shape(problem.result.shape), problem.formula.needs_f64() ? "with" : "without"));
  return problem;
}

}  // namespace gpuc::calc
