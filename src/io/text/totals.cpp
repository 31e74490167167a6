#include "io/text/totals.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "base/fail.hpp"
#include "base/text.hpp"

namespace gpuc::text {
namespace {

bool is_total_label(const Cell& cell) {
  constexpr std::array<std::string_view, 5> labels{"total", "total:", "totals", "grand total", "sum"};
  return std::ranges::count(labels, lower_case(cell.text)) > 0;
}

bool ends_with_sums(const Array& matrix) {
  if (matrix.dtype() != DType::F64 || matrix.shape()[0] < 3) return false;
  const std::span<const double> values = matrix.values<double>();
  const std::size_t columns = matrix.shape()[1];
  for (std::size_t column = 0; column < columns; ++column) {
    double sum = 0;
    for (std::size_t i = column; i < values.size() - columns; i += columns)
      sum += std::isnan(values[i]) ? 0 : values[i];
    // The cells may have been rounded for display.
    if (std::abs(values.last(columns)[column] - sum) > 1e-3 * std::abs(sum)) return false;
  }
  return true;
}

}  // namespace

void drop_total_row(const File& file, std::string_view body, char separator, Array& matrix,
                    std::vector<std::string>& warnings) {
  body = trim(body);
  const std::string_view last = body.substr(body.rfind('\n') + 1);
  if (std::ranges::none_of(cells_of(last, separator), is_total_label) || !ends_with_sums(matrix)) return;
  warnings.push_back(fmt::format("{}: left out this row of totals", file.place_of(last)));
  const Shape shape{matrix.shape()[0] - 1, matrix.shape()[1]};
  const Array all = std::exchange(matrix, Array(DType::F64, shape));
  all.read(0, matrix.bytes());
}

}  // namespace gpuc::text
