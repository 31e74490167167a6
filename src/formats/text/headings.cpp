#include "formats/text/headings.hpp"

#include <algorithm>
#include <array>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "formats/text/number.hpp"

namespace gpuc::text {
namespace {

using Row = std::vector<Cell>;
using Rows = std::span<const Row>;

bool is_numeric(const Cell& cell) { return is_number(cell, true); }

// What stands in a column of data in place of a number.
bool is_placeholder(const Cell& cell) {
  constexpr std::array<std::string_view, 9> spellings{"na", "n/a", "#n/a", "null", "none", "-", "?", "true", "false"};
  return std::ranges::count(spellings, lower_case(cell.text)) > 0;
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
  return row[0].text.empty() &&
         (counts_from(0, std::span(row).subspan(1)) || is_word(rows[1][0]) || is_date(rows[1][0]));
}

std::size_t count_labels(const Row& header, Rows rows, std::size_t columns) {
  if (columns < 2) return 0;
  const Row first = first_column(rows);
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
  return gap > 0 ? static_cast<std::size_t>(gap) : names ? 1 : 0;
}

// About the first row of data, which is `line`; empty if there is none.
std::string doubt_about(std::string_view line, const Row& header, Rows rows, const Headings& headings) {
  const Row& row = rows[0];
  if (headings.labels > 0 && (header.size() != headings.columns || !header[0].text.empty())) {
    return fmt::format("left out the first column, taking '{}' for a label", row[0].text);
  }
  if (header.size() == 1 && row.size() > 1 && is_number({trim(line)}, false)) {
    return fmt::format("took '{}' for {} numbers, though it could be one", trim(line), row.size());
  }
  if (header.empty() && row.size() > 1 && rows.size() > 1 && counts_from(0, row) && !counts_from(row.size(), rows[1])) {
    return "took this line for data, though it could be column numbers";
  }
  return {};
}

}  // namespace

Headings find_headings(const File& file, std::span<const std::string_view> sample, char separator,
                       std::vector<std::string>& doubts) {
  std::vector<Row> table;
  table.reserve(sample.size());
  for (const std::string_view line : sample) table.push_back(cells_of(line, separator));

  Row header;
  Headings headings;
  for (const Row& row : table) headings.columns = row.empty() ? headings.columns : row.size();
  for (; headings.lines < table.size() && is_heading(Rows(table).subspan(headings.lines), headings.columns);
       ++headings.lines) {
    if (!table[headings.lines].empty()) header = table[headings.lines];
  }
  if (headings.lines == table.size())
    file.fail_at(sample.back(), "expected a row of numbers, as in CSV, TSV or whitespace text");

  const Rows rows = Rows(table).subspan(headings.lines);
  if (header.size() != headings.columns) headings.columns = rows[0].size();
  headings.labels = count_labels(header, rows, headings.columns);
  if (header.size() == headings.columns && table[headings.lines - 1].empty()) {
    doubts.push_back(fmt::format("{}: left out this row of empty cells", file.place_of(sample[headings.lines - 1])));
  }
  if (const std::size_t count = headings.columns - headings.labels;
      header.size() == count || header.size() == headings.columns) {
    for (const Cell& cell : std::span(header).last(count)) headings.names.emplace_back(cell.text);
  }
  const std::string_view line = sample[headings.lines];
  if (const std::string doubt = doubt_about(line, header, rows, headings); !doubt.empty()) {
    doubts.push_back(fmt::format("{}: {}", file.place_of(line), doubt));
  }
  return headings;
}

}  // namespace gpuc::text
