#include "commands/calc/problem.hpp"

#include <cmath>

#include "base/fail.hpp"
#include "formats/convert.hpp"

namespace gpuc::calc {
namespace {

bool is_wide(DType dtype) { return size_of(dtype) >= 4 && dtype != DType::F32; }

// As f32, for a device that has no f64.
class NarrowedRaster final : public Raster {
 public:
  explicit NarrowedRaster(RasterPointer source)
      : Raster({DType::F32, source->info().shape}), source_(std::move(source)) {}

  void read(std::size_t first, MutableBytes into) const override {
    Array wide(source_->info().dtype, {into.size() / sizeof(float)});
    source_->read(first, wide.bytes());
    const Array narrowed = to_f32(std::move(wide));
    std::ranges::copy(narrowed.bytes(), into.begin());
  }

 private:
  RasterPointer source_;
};

// 64-bit integers, with a warning for the first that f64 cannot hold.
class WatchedRaster final : public Raster {
 public:
  WatchedRaster(RasterPointer source, std::string name, Log& log)
      : Raster(source->info()), source_(std::move(source)), name_(std::move(name)), log_(log) {}

  void read(std::size_t first, MutableBytes into) const override {
    source_->read(first, into);
    constexpr std::uint64_t most = 1ULL << 53;
    const std::uint64_t lift = info().dtype == DType::I64 ? most : 0;
    const auto is_too_long = [&](std::uint64_t word) { return word + lift > most + lift; };
    if (std::ranges::any_of(view_as<std::uint64_t>(into), is_too_long) && !warned_.exchange(true))
      log_.notice(fmt::format("warning: {} has integers past 2^53, which are rounded to f64", name_));
  }

 private:
  RasterPointer source_;
  std::string name_;
  Log& log_;
  mutable std::atomic<bool> warned_ = false;
};

Shape common_shape(const std::vector<std::string>& names, const std::map<std::string, RasterPointer>& rasters) {
  Shape shape;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const Shape& own = rasters.at(names[i])->info().shape;
    for (const std::string& other : std::span(names).first(i)) {
      const Shape& theirs = rasters.at(other)->info().shape;
      if (!broadcast_shapes(own, theirs))
        fail("{} is {} and {} is {}, which do not broadcast together", other, format_shape(theirs), names[i],
             format_shape(own));
    }
    shape = broadcast_shapes(shape, own).value();
  }
  return shape;
}

void choose_types(Problem& problem, const Request& request, Job& job) {
  Formula& formula = problem.formula;
  const Expression& expression = formula.expression;
  const bool has_wide_input = std::ranges::any_of(
      formula.operands, [](const Operand& operand) { return is_wide(operand.raster->info().dtype); });
  const bool has_f64 = job.gpu().info().fp64;
  if (!has_f64 && request.dtype != DType::F32 && (has_wide_input || request.dtype == DType::F64))
    fail_device("{} has no f64, which this needs; with --dtype f32 it is computed in f32", job.device_name());
  const bool is_long = expression.has_long_integers && expression.nodes[expression.result].kind == Kind::Whole;
  const bool gives_wide = has_f64 && (has_wide_input || is_long || formula.operands.empty());
  problem.result.dtype = request.dtype.value_or(gives_wide ? DType::F64 : DType::F32);
  formula.type = gives_wide || (has_f64 && (expression.has_long_integers || is_wide(problem.result.dtype)))
                     ? DType::F64
                     : DType::F32;
  for (Operand& operand : formula.operands) {
    problem.has_deep_input |= operand.raster->info().dtype == DType::U16 && !request.dtype;
    if (!has_f64 && operand.raster->info().dtype == DType::F64)
      operand.raster = std::make_shared<NarrowedRaster>(operand.raster);
  }
}

// A file's own no-data value is kept, unless it is as likely a result as 0 and 1 are.
void choose_nodata(Problem& problem, const Request& request) {
  std::optional<double>& nodata = problem.result.nodata =
      request.result_nodata ? request.result_nodata : request.nodata;
  for (const Operand& operand : problem.formula.operands) {
    if (!nodata && operand.nodata)
      nodata = std::abs(*operand.nodata) <= 1 && is_float(problem.result.dtype) ? NAN : *operand.nodata;
  }
}

}  // namespace

Problem pose(const Request& request, OpenRasters& rasters, Job& job) {
  Names names(request.definitions.begin(), request.definitions.end());
  std::map<std::string, RasterPointer> opened;
  for (const auto& [name, source] : request.sources) names[name] = (opened[name] = rasters.open(source))->info().dtype;

  Problem problem{{parse_expression(request.expression, names)}};
  Formula& formula = problem.formula;
  const Shape whole = common_shape(formula.expression.inputs, opened);
  problem.result.shape = formula.shape = shape_within(whole, request.window);
  for (const std::string& name : formula.expression.inputs) {
    RasterPointer raster = spread_over(opened.at(name), whole, request.window);
    if (const DType dtype = raster->info().dtype; size_of(dtype) == 8 && !is_float(dtype))
      raster = std::make_shared<WatchedRaster>(raster, request.sources.at(name).path, job.log);
    const std::optional<double> own = request.sources.at(name).nodata;
    formula.operands.push_back({raster, own ? own : request.nodata ? request.nodata : raster->info().nodata});
    const GeoTags& geo = raster->info().geo;
    if (problem.result.geo.empty()) problem.result.geo = geo;
    if (!geo.empty() && geo.numbers != problem.result.geo.numbers)
      job.log.notice(fmt::format("warning: {} is placed differently on the Earth; cells are matched by row and column",
                                 request.sources.at(name).path));
  }
  choose_types(problem, request, job);
  choose_nodata(problem, request);
  job.log.detail(fmt::format("kernel: {} steps on {} cells, in {}", formula.expression.nodes.size(),
                             format_shape(formula.shape), name_of(formula.type)));
  return problem;
}

}  // namespace gpuc::calc
