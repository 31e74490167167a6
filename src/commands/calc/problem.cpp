#include "commands/calc/problem.hpp"

#include <cmath>

#include "array/views.hpp"
#include "base/fail.hpp"
#include "calc/typing.hpp"

namespace gpuc::calc {
namespace {

Shape common_shape(const std::vector<std::string>& names, const std::vector<ArrayInput>& inputs) {
  Shape shape;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const Shape& own = inputs[i].array.info().shape;
    for (std::size_t other = 0; other < i; ++other) {
      const Shape& theirs = inputs[other].array.info().shape;
      if (!broadcast_shapes(own, theirs))
        fail("{} is {} and {} is {}, which do not broadcast together", names[other], format_shape(theirs), names[i],
             format_shape(own));
    }
    shape = broadcast_shapes(shape, own).value();
  }
  return shape;
}

// It may be given only for its grid, and not be in the expression.
const ArrayInput* grid_to_align_to(const Request& request, const std::map<std::string, ArrayInput>& opened) {
  const ArrayInput* first = nullptr;
  std::size_t position = SIZE_MAX;
  for (const auto& [name, source] : request.sources) {
    if (!request.reading.alignment || source.position > position || !opened.at(name).array.info().geo.is_placed())
      continue;
    first = &opened.at(name);
    position = source.position;
  }
  return first;
}

bool is_long_integer(DType dtype) { return dtype == DType::I64 || dtype == DType::U64; }

// Markers are doubles, so one that a double would round becomes a mask.
void set_marker(ArrayInput& input, const NoData& nodata) {
  input.nodata = nodata.value;
  ArrayInfo info = input.array.info();
  if (!nodata.long_integer || !is_long_integer(info.dtype)) return;
  const auto find = [raster = input.array, marker = *nodata.long_integer](std::size_t first, MutableBytes valid) {
    const ArrayInfo& own = raster.info();
    Array elements(own.dtype, {valid.size()});
    raster.values().read(first, elements.bytes());
    std::ranges::fill(valid, 1);
    if (own.mask) own.mask->read(first, valid);
    for (std::size_t i = 0; i < valid.size(); ++i) {
      const Integer value = own.dtype == DType::I64 ? Integer{elements.values<std::int64_t>()[i]}
                                                    : Integer{elements.values<std::uint64_t>()[i]};
      if (value == marker) valid[i] = 0;
    }
  };
  info.mask = Array::deferred(DType::U8, info.shape, find);
  info.nodata.reset();
  input.array = AnnotatedArray(input.array.values(), info);
  input.nodata.reset();
}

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

}  // namespace

Problem pose(const Request& request, OpenFiles& rasters, Job& job) {
  Names names(request.definitions.begin(), request.definitions.end());
  std::map<std::string, ArrayInput> opened;
  for (const auto& [name, source] : request.sources) {
    ArrayInput& input = opened[name] = rasters.open(source.path, {source.band, request.reading.table});
    if (const std::optional<NoData>& nodata = source.nodata ? source.nodata : request.nodata)
      set_marker(input, *nodata);
    const bool is_scaled = !input.array.info().scalings.empty() && request.reading.scale == ScaleUse::Apply;
    names[name] = is_scaled ? DType::F64 : input.array.info().dtype;
  }
  const Expression expression = parse_expression(request.expression, names);

  std::vector<std::string> used = expression.inputs;
  std::ranges::sort(used, {}, [&](const std::string& name) { return request.sources.at(name).position; });
  Problem problem;
  for (const std::string& name : used) problem.inputs.push_back(opened.at(name));
  reconcile(problem.inputs, request.reading, grid_to_align_to(request, opened));
  const Shape whole = common_shape(used, problem.inputs);
  problem.result.shape = shape_within(whole, request.window);

  std::vector<Operand> operands(used.size());
  for (std::size_t i = 0; i < used.size(); ++i) {
    const AnnotatedArray raster = spread_over(problem.inputs[i].array, whole, request.window);
    problem.result.geo.complete_from(raster.info().geo);
    const auto index = narrow<std::size_t>(std::ranges::find(expression.inputs, used[i]) - expression.inputs.begin());
    operands[index] = {raster, problem.inputs[i].nodata};
  }
  auto [formula, dtype] = assign_types(expression, std::move(operands), problem.result.shape, request.dtype);
  problem.formula = std::move(formula);
  problem.result.dtype = dtype;
  problem.marker = choose_marker(request, problem);
  job.log.detail(fmt::format("kernel: {} steps on {} cells, {} f64", problem.formula.steps.size(),
                             format_shape(problem.result.shape), problem.formula.needs_f64() ? "with" : "without"));
  return problem;
}

}  // namespace gpuc::calc
