#include "io/text/totals.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "array/convert.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "io/text/number.hpp"

namespace gpuc::text {
namespace {

bool is_total_label(const Cell& cell) {
  constexpr std::array<std::string_view, 5> labels{"total", "total:", "totals", "grand total", "sum"};
  return std::ranges::count(labels, lower_case(cell.text)) > 0;
}

struct TotalRow {
  std::string_view line;
  std::size_t rows_below = 0;  // They have no numbers, as a note on the source has none.
};

std::optional<TotalRow> find_total_row(std::string_view body, char separator) {
  for (TotalRow row; !body.empty(); body.remove_suffix(std::min(row.line.size() + 1, body.size()))) {
    row.line = body.substr(body.rfind('\n') + 1);
    if (trim(row.line).empty() || is_comment(row.line)) continue;
    const std::vector<Cell> cells = cells_of(row.line, separator);
    if (std::ranges::any_of(cells, is_total_label)) return row;
    if (std::ranges::any_of(cells, [](const Cell& cell) { return is_number(cell, true); })) break;
    ++row.rows_below;
  }
  return std::nullopt;
}

// The largest power of ten, up to `step`, of which the value is a multiple.
double common_step(double step, double value) {
  constexpr double least_step = 1e-9;
  while (step > least_step && std::abs(std::remainder(value / step, 1.0)) > 1e-4) step /= 10;
  return step;
}

// One column of sums is enough, since others may hold means or shares.
bool holds_sums(const Array& matrix, std::size_t row) {
  const Array reals = convert(matrix, DType::F64);
  const std::span<const double> values = reals.values<double>();
  const std::size_t columns = matrix.shape()[1];
  bool has_other_values = false;
  for (std::size_t column = 0; column < columns; ++column) {
    const double total = values[row * columns + column];
    if (std::isnan(total)) continue;
    double sum = 0;
    double step = common_step(1, total);
    for (std::size_t i = column; i < row * columns; i += columns) {
      sum += std::isnan(values[i]) ? 0 : values[i];
      step = common_step(step, values[i]);
    }
    // Each cell may have been rounded for display. Those errors partly cancel.
    const double rounding = step * std::sqrt(static_cast<double>(row));
    const bool is_sum = std::abs(total - sum) <= std::clamp(rounding, 0.001 * std::abs(sum), 0.02 * std::abs(sum));
    if (is_sum && sum != 0) return true;
    has_other_values |= !is_sum;
  }
  return !has_other_values;
}

}  // namespace

void drop_total_row(const File& file, std::string_view body, char separator, Array& matrix,
                    std::vector<std::string>& warnings) {
  constexpr std::size_t least_rows = 2;
  const std::optional<TotalRow> total = find_total_row(body, separator);
  if (!total || matrix.shape()[0] < least_rows + 1 + total->rows_below) return;
  const std::size_t rows = matrix.shape()[0] - 1 - total->rows_below;
  const std::string place = file.place_of(total->line);
  if (!holds_sums(matrix, rows)) {
    warnings.push_back(fmt::format("{}: took this total for data, as it is not the sum of the rows above", place));
    return;
  }
  warnings.push_back(
      fmt::format("{}: left out this row of totals{}", place, total->rows_below > 0 ? ", and the rows below it" : ""));
  const Array all = std::exchange(matrix, Array(matrix.dtype(), {rows, matrix.shape()[1]}));
  all.read(0, matrix.bytes());
}

}  // namespace gpuc::text
