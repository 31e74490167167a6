#include "commands/calc/problem.hpp"

#include <cmath>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "calc/typing.hpp"
#include "commands/calc/inputs.hpp"

namespace gpuc::calc {
namespace {

// A file's own marker is kept, unless it is from -1 to 1 and the result is a float, which may well have that value.
Marker choose_marker(const Request& request, const Problem& problem) {
  const auto is_rounded = [&](const NoData& nodata) {
    return nodata.long_integer && is_long_integer(problem.result.dtype);
  };
  if (request.result_nodata) {
    if (is_rounded(*request.result_nodata)) fail("--result-nodata must be a value that f64 holds, such as 0 or -1");
    return {request.result_nodata->value, Marker::Origin::ResultOption};
  }
  // Printed alone, a marker such as 0 would pass for the answer.
  if (problem.result.shape.empty()) return {};
  if (request.nodata)
    return is_rounded(*request.nodata) ? Marker() : Marker{request.nodata->value, Marker::Origin::InputOption};
  for (const ArrayInput& input : problem.inputs) {
    if (input.nodata) return {std::abs(*input.nodata) <= 1 && is_float(problem.result.dtype) ? NAN : *input.nodata};
  }
  return {};
}

// Whether each row and column of the result is that of its inputs, which have this height and width.
bool keeps_cells_in_place(const Node& result, const Shape& raster) {
  const std::size_t rows = result.grid ? result.grid->axis : 0;
  const bool has_size = result.shape.size() >= rows + 2 && raster.size() >= 2 && result.shape[rows] == raster[0] &&
                        result.shape[rows + 1] == raster[1];
  return has_size && (result.grid ? !result.grid->is_moved : result.shape.size() > 2);
}

// What an output that replaced this input would lose, beyond what the types show. A window is asked for as such.
void note_losses(ArrayInput& input, const Request& request, const Expression& expression) {
  const Node& result = expression.nodes[expression.result];
  const Shape& shape = input.array.info().shape;
  if (request.top || request.size ||
      (!expression.is_cell_by_cell && element_count(result.shape) < element_count(shape)))
    input.omissions.emplace_back("some of its cells");
  if (!input.table || expression.is_cell_by_cell || keeps_cells_in_place(result, shape)) return;
  if (!trim(std::exchange(input.table->preamble, {})).empty()) input.omissions.emplace_back("its headings");
}

// The labels of the inputs that have as many bands as the result, if they agree.
BandColours colours_of_result(const Problem& problem) {
  BandColours colours = BandColours::Unknown;
  for (const ArrayInput& input : problem.inputs) {
    const bool is_alike = problem.leading_axes == 0 && input.array.info().bands() == problem.result.bands();
    if (!is_alike || input.colours == BandColours::Unknown) continue;
    colours = colours == BandColours::Unknown || colours == input.colours ? input.colours : BandColours::Other;
  }
  if (problem.expression.is_cell_by_cell || colours == BandColours::Unknown) return colours;
  // A slice may have moved the bands.
  return colours == BandColours::Rgb ? BandColours::Unknown : BandColours::Other;
}

// A raster of zones has only rows and columns, and serves every band or date of the result.
AnnotatedArray zones_over(const ArrayInput& zones, const Node& result, const std::optional<CellWindow>& window) {
  if (result.grid && result.grid->is_moved)
    fail("{}: a slice has moved the result's cells off the zones; use --window", zones.path);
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
  const AnnotatedArray part = broadcast_to(AnnotatedArray(labels, info), layer, window);
  Shape whole = result.shape;
  std::ranges::copy_backward(part.info().shape, whole.end());
  return broadcast_to(part, whole, {});
}

}  // namespace

Formula Problem::formula_of_percentiles(const std::vector<double>& percents) const {
  return assign_types(percentiles_of(expression, percents), operands, requested_dtype).formula;
}

Problem open_problem(const Request& request, OpenFiles& files, Job& job) {
  const Inputs inputs = open_inputs(request, files, job);
  Names names(request.definitions.begin(), request.definitions.end());
  for (const auto& [name, source] : request.sources)
    names[name] = inputs.used.contains(name) ? inputs.used.at(name).description() : ArrayName{DType::F32};
  Problem problem{.expression = parse_expression(request.expression, names), .requested_dtype = request.dtype};
  Expression& expression = problem.expression;
  std::vector<std::string> used = expression.inputs;
  for (const std::string& name : used) problem.operands.push_back(inputs.used.at(name).operand());
  std::ranges::sort(used, {}, [&](const std::string& name) { return inputs.used.at(name).position; });
  for (const std::string& name : used)
    note_losses(problem.inputs.emplace_back(inputs.used.at(name).input), request, expression);

  if (request.size && inputs.used.empty()) fail("a size needs an expression that uses an input");
  if (request.size && !keeps_cells_in_place(expression.nodes[expression.result], inputs.resampled))
    fail(
        "with a size, the result must keep the rows and columns of its inputs; choose a part with a window, not a "
        "slice");
  if (inputs.zones) {
    if (inputs.repeats != std::array<std::size_t, 2>{1, 1}) fail_usage("zones cannot go with a size that enlarges");
    problem.zones = zones_over(*inputs.zones, expression.nodes[expression.result], inputs.window);
    problem.inputs.push_back({{.array = inputs.zones->array, .omissions = {"the zones"}}, inputs.zones->path});
  }
  if (inputs.window) expression = within_window(std::move(expression), *inputs.window, inputs.repeats);

  auto [formula, dtype] = assign_types(expression, problem.operands, request.dtype);
  problem.formula = std::move(formula);
  problem.result = {dtype, problem.formula.shape()};
  if (const std::optional<Grid>& grid = expression.nodes[expression.result].grid) {
    problem.leading_axes = grid->axis;
    problem.result.geo = *grid->geo;
  }
  problem.result.colours = colours_of_result(problem);
  problem.marker = choose_marker(request, problem);
  job.log.detail(fmt::format("kernel: {} steps on {} cells, {} f64", problem.formula.steps.size(),
                             format_shape(problem.result.shape), problem.formula.needs_f64() ? "with" : "without"));
  return problem;
}

}  // namespace gpuc::calc
