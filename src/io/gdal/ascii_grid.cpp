#include "io/gdal/ascii_grid.hpp"

#include <algorithm>
#include <cmath>

#include "array/convert.hpp"
#include "array/gaps.hpp"
#include "array/views.hpp"
#include "base/encoding.hpp"
#include "base/text.hpp"
#include "io/gdal/reader.hpp"
#include "io/text/number.hpp"

namespace gpuc::gdal {
namespace {

// What follows the lines that start with a keyword.
std::string_view cells_of_grid(std::string_view text) {
  for (std::string_view rest = text; const std::optional<std::string_view> line = text::next_line(rest); text = rest) {
    const std::vector<text::Cell> cells = text::cells_of(*line, text::blanks);
    if (!cells.empty() && (cells[0].text == "*" || text::is_number(cells[0], false))) break;
  }
  return text;
}

struct GridCells {
  std::vector<double> values;
  bool has_fractions = false;  // Or is written as though it might.
  bool has_nulls = false;      // GRASS's "*", which becomes NaN.
};

GridCells parse_grid(const text::File& file) {
  GridCells grid;
  std::vector<text::Cell> cells;
  for (std::string_view rest = cells_of_grid(file.text);
       const std::optional<std::string_view> line = text::next_line(rest);) {
    text::split_cells(*line, text::blanks, cells);
    for (const text::Cell& cell : cells) {
      double& value = grid.values.emplace_back(NAN);
      const char decimal_mark = cell.text.find(',') == std::string_view::npos ? '.' : ',';
      grid.has_nulls |= cell.text == "*";
      grid.has_fractions |= cell.text.find_first_not_of("+-0123456789") != std::string_view::npos;
      if (cell.text != "*" && !text::parse_cell(cell, {decimal_mark}, value))
        file.fail_at(*line, fmt::format("'{}' is not a number", cell.text.substr(0, 40)));
    }
  }
  return grid;
}

// GDAL's type, unless that would change a whole number.
DType dtype_for_grid(const GridCells& grid, const ArrayInfo& header) {
  const bool has_floats = grid.has_fractions || is_float(header.dtype);
  const bool fits = std::ranges::all_of(grid.values, [&](double value) {
    if (!has_floats) return std::abs(value) <= INT32_MAX;
    const bool is_marker = header.nodata && std::abs(value / *header.nodata - 1) < 1e-5;
    return is_marker || !std::isfinite(value) || std::abs(value) <= 0x1p24 || static_cast<float>(value) == value;
  });
  if (!fits || header.dtype == DType::F64) return DType::F64;
  return has_floats ? DType::F32 : DType::I32;
}

}  // namespace

bool is_ascii_grid(Input& input) {
  const std::string start = lower_case(trim(normalise_text(text_of(input.peek(512)))));
  const auto has = [&](std::string_view part) { return start.find(part) != std::string::npos; };
  return ((start.starts_with("ncols") || start.starts_with("nrows")) && (has("xll") || has("cellsize"))) ||
         (start.starts_with("north:") && has("rows:"));
}

ArrayFile open_ascii_grid(Input& input, const std::vector<std::size_t>& bands) {
  const Bytes stored = input.read_rest();
  const std::string text = normalise_text(text_of(stored));
  // GDAL wants the header first, in ASCII. It finds the sidecars only beside the file itself.
  const bool opens_original = input.path() && starts_with(stored, trim(text).substr(0, 5));
  const Location location = opens_original ? Location(*input.path()) : Location::holding(bytes_of(trim(text)));
  ArrayFile file = open_raster(location, input.name(), bands);
  file.is_held_whole = true;
  ArrayInfo info = file.array.info();
  if (!opens_original && input.path())
    info.geo.crs = crs_in_file(std::filesystem::path(*input.path()).replace_extension("prj"));

  file.array = read_grid_cells({input.name(), text}, std::move(info));
  file.origin.reset();
  return file;
}

AnnotatedArray read_grid_cells(const text::File& file, ArrayInfo info) {
  const GridCells grid = parse_grid(file);
  if (grid.values.size() != element_count(info.shape))
    fail("its header gives {} cells, and it has {}", format_shape(info.shape), grid.values.size());
  info.dtype = dtype_for_grid(grid, info);
  if (grid.has_nulls) info.nodata = NAN;
  Array cells = convert(bytes_of(std::span(grid.values)), DType::F64, info.shape, DType::F64);
  cells = info.dtype == DType::F32 ? to_f32(std::move(cells)) : convert(std::move(cells), info.dtype);
  if (info.nodata) snap_to_marker(cells.bytes(), info.dtype, *info.nodata);
  return AnnotatedArray(std::move(cells), info);
}

}  // namespace gpuc::gdal
