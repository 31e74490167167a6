#include "commands/calc/inputs.hpp"

#include "array/resample.hpp"
#include "base/fail.hpp"
#include "io/selection.hpp"
#include "runtime/array_stack.hpp"

namespace gpuc::calc {
namespace {

// Markers are doubles, so one that a double would round becomes a mask.
void set_marker(ArrayInput& input, const std::optional<NoData>& nodata) {
  if (!nodata) return;
  input.nodata = nodata->value;
  ArrayInfo info = input.array.info();
  if (!nodata->long_integer || !is_long_integer(info.dtype)) return;
  const auto find = [raster = input.array, marker = *nodata->long_integer](std::size_t first, MutableBytes valid) {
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

// A source with its first file open.
struct Opened {
  Source source;
  std::optional<std::string> part;
  std::optional<std::vector<std::string>> stacked_files;
  ArrayInput first;
};

// The cells that all inputs are brought to.
struct CommonGrid {
  std::optional<ArrayInput> reference;  // The georeferenced input that the others must match.
  Shape shape;                          // The height and width of the rasters, if they are resampled.
  std::optional<Resampling> resampling;
};

// Brings one file of a source to the common grid. It keeps copies, since a stack calls it again later.
class Preparer {
 public:
  using Open = std::function<ArrayInput(const std::string& path, const ArrayFileOptions& options)>;

  Preparer(const Request& request, const Opened& opened, CommonGrid grid, Open open)
      : reading_(request.reading),
        nodata_(opened.source.nodata),
        options_{opened.part, request.reading.table},
        grid_(std::move(grid)),
        open_(std::move(open)) {}

  ArrayInput operator()(const std::string& path) const { return prepare(open_(path, options_)); }

  ArrayInput prepare(ArrayInput input) const {
    const Georeferencing own_geo = input.array.info().geo;
    set_marker(input, nodata_);
    reconcile({&input, 1}, reading_, grid_.reference ? &*grid_.reference : nullptr);
    const ArrayInfo info = input.array.info();
    if (!grid_.resampling || info.shape.size() < 2 || !std::ranges::equal(grid_.shape, std::span(info.shape).first(2)))
      return input;
    if (const std::optional<std::size_t> level = overview_for(input); level && info.geo == own_geo) {
      ArrayFileOptions options = options_;
      options.overview = level;
      ArrayInput overview = open_(input.path, options);
      set_marker(overview, nodata_);
      reconcile({&overview, 1}, reading_);
      input.array = overview.array;
    }
    input.array = grid_.resampling->of(input.array, info.geo);
    input.block.reset();
    return input;
  }

 private:
  // The smallest that still has a cell for each new one.
  std::optional<std::size_t> overview_for(const ArrayInput& input) const {
    constexpr double slack = 1.01;  // The size of an overview is rounded.
    std::optional<std::size_t> best;
    for (std::size_t level = 0; level < input.overview_widths.size(); ++level) {
      const std::size_t width = input.overview_widths[level];
      const bool is_fine_enough =
          static_cast<double>(grid_.shape[1]) <= static_cast<double>(width + 1) * grid_.resampling->reduction() * slack;
      if (is_fine_enough && (!best || width < input.overview_widths[*best])) best = level;
    }
    return best;
  }

  InputOptions reading_;
  std::optional<NoData> nodata_;
  ArrayFileOptions options_;
  CommonGrid grid_;
  Open open_;
};

Opened open_first(Source source, const Request& request, OpenFiles& files, const Job& job) {
  const SelectedPath path = source.part ? SelectedPath{source.path, source.part} : split_input(source.path, job.call);
  if (!source.nodata) source.nodata = request.nodata;
  Opened opened{std::move(source), path.part, expand_pattern(path.file, job.call)};
  opened.first =
      files.open(opened.stacked_files ? opened.stacked_files->front() : path.file, {path.part, request.reading.table});
  return opened;
}

// Enlarging by a whole factor is left to the result, so that neighbourhoods and reductions see the raster's own cells.
void plan_resampling(const Request& request, const Shape& raster, CommonGrid& grid, Inputs& inputs) {
  if (raster.size() < 2) fail("a size needs rows and columns, but the shape is {}", format_shape(raster));
  const CellWindow window = request.window.value_or(CellWindow{0, 0, raster[1], raster[0]});
  if (window.x >= raster[1] || window.y >= raster[0] || window.width == 0 || window.height == 0)
    shape_within(raster, window);
  if (window.width == 0 || window.height == 0) fail("an empty window cannot be given a size");
  std::array size = request.size.value();
  if (size[0] % window.width == 0 && size[1] % window.height == 0) {
    inputs.repeats = {size[0] / window.width, size[1] / window.height};
    size = {window.width, window.height};
  }
  grid.shape = {raster[0], raster[1]};
  inputs.window = grid.resampling.emplace(raster, window, size).window();
  inputs.resampled = grid.resampling->shape();
}

// Below this, opening a file again for each piece would cost more than reading it.
constexpr std::size_t cells_worth_opening = 256 * kibibyte;

}  // namespace

ArrayName NamedInput::description() const {
  const ArrayInfo& info = input.array.info();
  ArrayName name{.dtype = info.dtype, .shape = info.shape, .has_gaps = info.mask || marker_of(operand())};
  const std::size_t axis = is_stack ? 1 : 0;
  const bool has_grid =
      info.shape.size() == axis + 2 || (info.shape.size() > axis + 2 && (is_stack || !info.geo.empty()));
  if (has_grid) name.grid = Grid{axis, std::make_shared<const Georeferencing>(info.geo), position};
  return name;
}

Operand NamedInput::operand() const {
  Operand operand{input.array, input.nodata};
  const Shape& shape = input.array.info().shape;
  if (!is_stack || shape.size() < 3 || element_count(shape) == 0) return operand;
  // Whole tiles of each file at a time, so that none is decoded twice.
  const auto [rows, columns] = input.block.value_or(std::array{std::size_t{1}, shape[2]});
  operand.grain = shape;
  operand.grain[0] = 1;
  operand.grain[1] = rows * ceil_div(cells_worth_opening, rows * columns * (columns < shape[2] ? 2 : 1));
  operand.grain[2] = columns < shape[2] ? columns * ceil_div(cells_worth_opening, operand.grain[1] * columns) : columns;
  return operand;
}

Inputs open_inputs(const Request& request, OpenFiles& files, Job& job) {
  const std::set<std::string> mentioned = names_mentioned(request.expression, request.definitions);
  std::vector<std::pair<std::string, Opened>> all;
  all.reserve(request.sources.size() + 1);
  for (const auto& [name, source] : request.sources) all.emplace_back(name, open_first(source, request, files, job));
  if (request.zones)
    all.emplace_back("", open_first({.path = *request.zones, .position = SIZE_MAX}, Request{.reading = request.reading},
                                    files, job));
  std::ranges::sort(all, {}, [](const auto& pair) { return pair.second.source.position; });
  const auto is_unused = [&](const auto& pair) { return !pair.first.empty() && !mentioned.contains(pair.first); };

  // With --align, an input may be given only for its grid.
  CommonGrid grid;
  for (const auto& pair : all) {
    const bool counts = request.reading.alignment || !is_unused(pair);
    if (counts && !grid.reference && pair.second.first.array.info().geo.is_placed()) grid.reference = pair.second.first;
  }
  std::erase_if(all, is_unused);
  Inputs inputs{.window = request.window};
  // An expression that names no input may be mistyped, which the parser will report.
  if (request.size && !all.empty()) {
    Shape raster = grid.reference ? grid.reference->array.info().shape : Shape();
    for (const auto& [name, opened] : all) {
      if (raster.size() < 2) raster = opened.first.array.info().shape;
    }
    plan_resampling(request, raster, grid, inputs);
  }

  for (const auto& [name, opened] : all) {
    NamedInput named{.position = opened.source.position, .is_stack = opened.stacked_files.has_value()};
    if (opened.stacked_files) {
      const auto open = [&job](const std::string& path, const ArrayFileOptions& options) {
        return open_array(path, job, options);
      };
      named.input = open_stack(opened.source.path, *opened.stacked_files, Preparer(request, opened, grid, open), job);
    } else {
      const auto open = [&files](const std::string& path, const ArrayFileOptions& options) {
        return files.open(path, options);
      };
      named.input = Preparer(request, opened, grid, open).prepare(opened.first);
    }
    if (name.empty()) {
      inputs.zones = named.input;
    } else {
      inputs.used.emplace(name, std::move(named));
    }
  }
  return inputs;
}

}  // namespace gpuc::calc
