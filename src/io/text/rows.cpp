#include "io/text/rows.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/checked.hpp"
#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"

namespace gpuc::text {
namespace {

// Whole lines, for one thread.
template <class Number>
struct Piece {
  std::string_view text;
  std::vector<Number> numbers = {};
  std::string_view bad_line = {};
  std::string cause = {};
  std::string_view rounded = {};
};

std::string why_refused(const Cell& cell, std::size_t number, const Layout& layout) {
  constexpr std::size_t most_shown = 40;
  const Notation notation = layout.notation;
  const std::string column =
      layout.is_selection ? fmt::format("'{}'", layout.names[number - 1]) : std::to_string(number);
  if (cell.text.empty())
    return fmt::format("column {} is empty; add --missing nan to read that as NaN{}", column,
                       layout.is_selection ? "" : ", or name the columns to read, as in FILE:a,b");
  const std::string shown = fmt::format("'{}{}' in column {}", cell.text.substr(0, most_shown),
                                        cell.text.size() > most_shown ? "..." : "", column);
  if (stands_for_missing(cell)) return shown + " is not a number; add --missing nan to read it as NaN";
  if (double value = 0; parse_cell(cell, notation, value)) return shown + " is not an exact 64-bit integer";
  if (double value = 0;
      std::from_chars(cell.text.begin(), cell.text.end(), value).ec == std::errc::result_out_of_range) {
    return shown + " is too large for f64";
  }
  if (!is_number(cell, notation.spaces_group)) {
    if (layout.is_selection) return shown + " is not a number";
    if (number == 1)
      return shown + " is not a number; see --header and --index, or name the columns to read, as in FILE:a,b";
    return shown + " is not a number; to read only some columns, name them, as in FILE:a,b";
  }
  return fmt::format("{} does not fit the decimal {} used elsewhere", shown,
                     notation.decimal_mark == '.' ? "point" : "comma");
}

bool ends_in_empty_cell(std::string_view line, const Layout& layout) {
  const std::string_view start = line.substr(0, line.find_last_not_of(" \r") + 1);
  const bool has_all_separators =
      std::cmp_greater_equal(std::ranges::count(start, layout.separator) + 1, layout.columns);
  return (start.ends_with(layout.separator) || start.ends_with("\"\"")) && has_all_separators;
}

template <class Number>
void parse_piece(Piece<Number>& piece, const Layout& layout) {
  std::vector<Cell> cells;
  std::string_view rest = piece.text;
  while (const std::optional<std::string_view> line = next_line(rest)) {
    piece.bad_line = *line;
    split_cells(*line, layout.separator, cells);
    if (cells.size() < layout.columns && ends_in_empty_cell(*line, layout)) cells.resize(layout.columns);
    if (cells.size() != layout.columns) {
      piece.cause =
          fmt::format("expected {} column{}, found {}", layout.columns, layout.columns == 1 ? "" : "s", cells.size());
      return;
    }
    for (std::size_t i = layout.labels; i < cells.size(); ++i) {
      Number& number = piece.numbers.emplace_back();
      const auto fills_gap = [&] {
        return layout.missing && stands_for_missing(cells[i]) && parse_cell({*layout.missing}, {}, number);
      };
      if (!parse_cell(cells[i], layout.notation, number) && !fills_gap()) {
        piece.cause = why_refused(cells[i], i + 1, layout);
        return;
      }
      if constexpr (std::floating_point<Number>) {
        if (piece.rounded.empty() && is_rounded_integer(cells[i], layout.notation, number))
          piece.rounded = cells[i].text;
      }
    }
  }
}

template <class Number>
ParsedRows parse_as(const File& file, const Layout& layout) {
  std::vector<Piece<Number>> pieces;
  for (std::string_view rest = layout.body; !rest.empty(); rest.remove_prefix(pieces.back().text.size())) {
    pieces.push_back({rest.substr(0, rest.find('\n', mebibyte))});
  }
  parallel_for(pieces.size(), available_threads(), [&](std::size_t i) { parse_piece(pieces[i], layout); });

  std::vector<std::size_t> starts{0};
  std::string_view rounded;
  for (const Piece<Number>& piece : pieces) {
    if (!piece.cause.empty()) file.fail_at(piece.bad_line, piece.cause);
    if (rounded.empty()) rounded = piece.rounded;
    starts.push_back(starts.back() + piece.numbers.size());
  }
  const std::size_t columns = layout.columns - layout.labels;
  Array matrix(dtype_of<Number>(), {starts.back() / columns, columns});
  parallel_for(pieces.size(), available_threads(), [&](std::size_t i) {
    std::ranges::copy(std::exchange(pieces[i].numbers, {}), matrix.values<Number>().subspan(starts[i]).begin());
  });
  return {std::move(matrix), rounded};
}

}  // namespace

ParsedRows parse_rows(const File& file, const Layout& layout, DType type) {
  if (type == DType::I64) return parse_as<std::int64_t>(file, layout);
  ParsedRows reals = parse_as<double>(file, layout);
  const std::span<const double> values = reals.matrix.values<double>();
  const auto reaches = [&](double limit) {
    return std::ranges::any_of(values, [limit](double value) { return std::abs(value) >= limit; });
  };
  if (!reaches(0x1p53)) return reals;
  try {
    const bool is_unsigned = reaches(0x1p63) && std::ranges::min(values) >= 0;
    return is_unsigned ? parse_as<std::uint64_t>(file, layout) : parse_as<std::int64_t>(file, layout);
  } catch (const Error&) {
    return reals;  // Some are not integers, and so all are floats, as in NumPy.
  }
}

}  // namespace gpuc::text
