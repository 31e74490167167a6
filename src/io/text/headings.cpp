#include "io/text/headings.hpp"

#include <algorithm>
#include <array>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "io/text/number.hpp"

namespace gpuc::text {
namespace {

using Row = std::vector<Cell>;
using Rows = std::span<const Row>;

bool is_numeric(const Cell& cell) { return is_number(cell, true); }

// What stands in a column of data in place of a number.
bool is_placeholder(const Cell& cell) {
  const std::string word = lower_case(cell.text);
  return (!word.empty() && stands_for_missing(cell)) || word == "true" || word == "false";
}

// As against a number, a mistyped one, a price or a placeholder.
bool is_word(const Cell& cell) {
  constexpr std::array currencies{"\u20ac", "\u00a3", "\u00a5", "\u20b9"};
  const auto is_letter = [](char letter) {
    return ((letter | 0x20) >= 'a' && (letter | 0x20) <= 'z') || (letter & 0x80) != 0;
  };
  return std::ranges::any_of(cell.text, is_letter) && cell.text.find_first_of("0123456789+-.#") != 0 &&
         std::ranges::none_of(currencies, [&](std::string_view sign) { return cell.text.starts_with(sign); }) &&
         !is_numeric(cell) && !is_placeholder(cell);
}

bool is_date(const Cell& cell) {
  return std::ranges::count_if(cell.text, [](char mark) { return mark == '-' || mark == '/' || mark == ':'; }) >= 2;
}

// As the names that pandas and R give to unnamed rows and columns do.
bool counts_from(std::size_t next, std::span<const Cell> cells) {
  return std::ranges::all_of(cells, [&](const Cell& cell) { return cell.text == std::to_string(next++); });
}

Row first_column(Rows rows) {
  Row column;
  for (const Row& row : rows) {
    if (!row.empty()) column.push_back(row[0]);
  }
  return column;
}

// Empty unless all the cells are whole numbers, written plainly.
std::vector<std::uint64_t> counts_in(std::span<const Cell> cells) {
  std::vector<std::uint64_t> counts;
  for (const Cell& cell : cells) {
    const std::optional<std::uint64_t> count = parse_count(cell.text);
    if (!count) return {};
    counts.push_back(*count);
  }
  return counts;
}

bool rises(const std::vector<std::uint64_t>& counts) {
  return !counts.empty() && std::ranges::adjacent_find(counts, std::greater_equal()) == counts.end();
}

// In either order.
bool are_years(std::span<const Cell> cells) {
  std::vector<std::uint64_t> years = counts_in(cells);
  if (!years.empty() && years.front() > years.back()) std::ranges::reverse(years);
  return rises(years) && years.front() >= 1900 && years.back() <= 2100;
}

bool has_fraction(const Row& row) {
  return std::ranges::any_of(row, [](const Cell& cell) {
    double number = 0;
    return (parse_cell(cell, {'.'}, number) || parse_cell(cell, {','}, number)) && !parse_count(cell.text) &&
           cell.text.find_first_of(".,eE") != std::string_view::npos;
  });
}

// Whether the first of `rows` is a title or a header.
bool is_heading(Rows rows, std::size_t columns) {
  const Row& row = rows[0];
  if (row.empty()) return true;
  const bool no_data =
      std::ranges::none_of(row, [](const Cell& cell) { return is_numeric(cell) || is_placeholder(cell); });
  if (no_data && std::ranges::any_of(row, is_word)) return true;
  if (row.size() != columns) return std::ranges::any_of(cells_of(row[0].text, blanks), is_word);
  if (rows.size() == 1 || rows[1].empty()) return false;
  // Column names that are numbers show by their quotes, or by the gap above the labels.
  const auto is_quoted_name = [](const Cell& cell) {
    return cell.quoted && cell.text.find_first_of(",' ") == std::string_view::npos;
  };
  if (std::ranges::all_of(row, is_quoted_name) && !rows[1].back().quoted) return true;
  const std::span names = std::span(row).subspan(1);
  return row[0].text.empty() &&
         (counts_from(0, names) || are_years(names) || is_word(rows[1][0]) || is_date(rows[1][0]));
}

bool is_labelled_row(const Row& row) {
  const auto is_value = [](const Cell& cell) { return cell.text.empty() || is_numeric(cell) || is_placeholder(cell); };
  return !row.empty() && is_word(row[0]) && std::all_of(row.begin() + 1, row.end(), is_value);
}

// A labelled row looks like a title if it is longer or shorter than the last row, as when either ends in empty cells.
// This counts such rows at the end of the first `lines`.
std::size_t count_rows_taken_for_titles(Rows table, std::size_t lines, std::size_t columns, bool needs_header) {
  std::size_t first = lines;
  while (first > 0 && (table[first - 1].empty() || is_labelled_row(table[first - 1]))) --first;
  if (first == 0 && needs_header) return 0;
  const std::size_t header_cells = first > 0 ? table[first - 1].size() : 0;
  while (first < lines && table[first].empty()) ++first;
  const Rows rows = table.subspan(first, lines - first);
  const auto has_values = [](const Row& row) { return row.size() > 1; };
  const auto fills_header = [&](const Row& row) { return has_values(row) && row.size() == header_cells; };
  const bool labels_go_on = lines < table.size() && is_labelled_row(table[lines]);
  const bool are_data = std::ranges::any_of(rows, fills_header) ||
                        (labels_go_on && (header_cells >= columns || std::ranges::any_of(rows, has_values)));
  return are_data ? rows.size() : 0;
}

// The lines above the numbers.
std::size_t count_heading_lines(Rows table, std::size_t columns, std::optional<bool> has_header) {
  const bool names_separator = !table[0].empty() && table[0][0].text.starts_with("sep=");
  if (has_header == false) return names_separator ? 1 : 0;
  std::size_t lines = 0;
  bool found_header = false;
  for (; lines < table.size() && is_heading(table.subspan(lines), columns); ++lines) {
    found_header |= table[lines].size() + 1 >= columns && table[lines].size() > (columns > 1 ? 1U : 0U) &&
                    (!names_separator || lines > 0);
  }
  if (const std::size_t rows = count_rows_taken_for_titles(table, lines, columns, has_header.has_value()); rows > 0)
    return lines - rows;
  return has_header && !found_header && lines < table.size() ? lines + 1 : lines;
}

// Empty cells at the end of each line do not count, unless the header names a column there.
bool ends_in_empty_columns(const Row& header, std::string_view line, std::size_t cells, char separator) {
  if (separator == blanks || header.size() <= cells) return false;
  return cells_of(std::string(line) + "0", separator).size() == header.size();
}

std::size_t count_labels(const Row& header, Rows rows, std::size_t columns) {
  if (columns < 2) return 0;
  const Row first = first_column(rows);
  if (first.empty()) return 0;
  const bool in_quotes =
      std::ranges::all_of(rows, [](const Row& row) { return row.empty() || (row[0].quoted && !row.back().quoted); });
  if (in_quotes && counts_from(1, first)) return 1;
  const bool names =
      std::ranges::none_of(first, is_numeric) && (std::ranges::any_of(first, is_word) || is_date(first[0]));
  // A title may happen to be one cell short too, but only R and pandas number the rows under it.
  if (header.size() + 1 == columns) {
    const bool numbered = header.size() > 1 && first.size() > 1 && (counts_from(0, first) || counts_from(1, first));
    return names || in_quotes || numbered ? 1 : 0;
  }
  // Without a header, a labelled row could be the header itself.
  if (header.size() != columns) return 0;
  const auto gap = std::ranges::find_if(header, [](const Cell& cell) { return !cell.text.empty(); }) - header.begin();
  if (gap > 0) return static_cast<std::size_t>(gap);
  return names ? 1 : 0;
}

// Whether a first row of numbers is to be taken for data.
void check_first_row(const File& file, std::string_view line, Rows rows, std::vector<std::string>& warnings) {
  const Row& row = rows[0];
  if (rows.size() < 2) return;
  // pandas heads a lone column of floats with 0, and writes a point in each.
  if (row.size() < 2 && !std::ranges::all_of(rows.subspan(1), has_fraction)) return;
  const bool is_years = are_years(row);
  const bool is_numbering = counts_from(0, row);
  const std::vector<std::uint64_t> counts = counts_in(row);
  const bool is_consecutive =
      is_numbering || (is_years && std::ranges::max(counts) - std::ranges::min(counts) < row.size());
  const std::string_view what = is_years ? "years" : "column numbers";
  if (row.size() >= 3 && is_consecutive && std::ranges::any_of(rows.subspan(1), has_fraction))
    file.fail_at(line, fmt::format("this row could be data or a header of {}; add --header yes or --header no", what));
  if ((is_numbering && !counts_from(row.size(), rows[1])) || (is_years && !are_years(rows[1]))) {
    warnings.push_back(fmt::format("{}: took this line for data, though it could be {}; --header yes|no settles it",
                                   file.place_of(line), what));
  }
}

// pandas and databases write such a column beside the data, but it may be wanted.
void refuse_named_index(const File& file, const Row& header, Rows rows) {
  constexpr std::array<std::string_view, 3> names{"id", "index", "unnamed: 0"};
  if (std::ranges::count(names, lower_case(header[0].text)) == 0 || !rises(counts_in(first_column(rows)))) return;
  file.fail_at(header[0].text,
               fmt::format("the column '{}' could be data or the rows' numbers; add --index yes to leave it out, or "
                           "--index no to keep it",
                           header[0].text));
}

}  // namespace

Headings find_headings(const File& file, std::span<const std::string_view> sample, char separator,
                       const TableOptions& options, std::vector<std::string>& warnings) {
  std::vector<Row> table;
  table.reserve(sample.size());
  for (const std::string_view line : sample) table.push_back(cells_of(line, separator));

  Headings headings;
  for (const Row& row : table) headings.columns = row.empty() ? headings.columns : row.size();
  headings.lines = count_heading_lines(table, headings.columns, options.header);
  if (headings.lines == table.size())
    file.fail_at(sample.back(), "expected a row of numbers, as in CSV, TSV or whitespace text");
  Row header;
  for (const Row& row : Rows(table).first(headings.lines)) header = row.empty() ? header : row;
  const Rows rows = Rows(table).subspan(headings.lines);
  const std::string_view line = sample[headings.lines];
  const auto warn = [&](std::string_view where, const std::string& what) {
    warnings.push_back(fmt::format("{}: {}", file.place_of(where), what));
  };
  if (rows[0].empty() && (!options.missing || header.size() != headings.columns))
    file.fail_at(line, "this row is empty; write nan for a missing value");
  if (header.size() != headings.columns) headings.columns = rows[0].size();
  if (ends_in_empty_columns(header, line, rows[0].size(), separator)) headings.columns = header.size();

  headings.labels = options.index == false ? 0 : count_labels(header, rows, headings.columns);
  if (options.index == true) headings.labels = std::max<std::size_t>(headings.labels, 1);
  if (headings.labels >= headings.columns) file.fail_at(line, "there are no numbers beside the index");
  const bool has_header = header.size() == headings.columns;
  if (!options.index && headings.labels == 0 && has_header && headings.columns > 1)
    refuse_named_index(file, header, rows);
  if (!options.index && headings.labels > 0 && (!has_header || !header[0].text.empty()))
    warn(line, fmt::format("left out the first column, taking '{}' for a label", first_column(rows).at(0).text));
  if (!options.header && !has_header && headings.labels == 0) check_first_row(file, line, rows, warnings);

  // The option covers every table of a command, and may have been meant for another.
  const bool looks_like_data =
      has_header && std::ranges::all_of(header, is_numeric) && !rises(counts_in(header)) && !are_years(header);
  if (options.header && looks_like_data)
    warn(sample[headings.lines - 1], "took this row of numbers for the header, as --header says");
  if (has_header && table[headings.lines - 1].empty())
    warn(sample[headings.lines - 1], "left out this row of empty cells");
  if (header.size() == 1 && rows[0].size() > 1 && is_number({trim(line)}, false))
    warn(line, fmt::format("took '{}' for {} numbers, though it could be one", trim(line), rows[0].size()));
  if (const std::size_t count = headings.columns - headings.labels; header.size() == count || has_header) {
    for (const Cell& cell : std::span(header).last(count)) headings.names.emplace_back(cell.text);
  }
  return headings;
}

}  // namespace gpuc::text
