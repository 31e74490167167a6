#include "formats/text/layout.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "base/fail.hpp"
#include "base/text.hpp"

namespace gpuc::text {
namespace {

using Cells = std::vector<Cell>;
using Lines = std::vector<std::string_view>;

// Where there is a choice, the earlier wins.
constexpr std::array separators{'\t', ';', '|', ',', blanks};

Cells cells_of(std::string_view line, char separator) {
  Cells cells;
  split_cells(line, separator, cells);
  return cells;
}

bool is_numeric(const Cell& cell, char separator) { return is_number(cell, separator == ';'); }

bool is_missing_value(const Cell& cell) {
  constexpr std::array<std::string_view, 7> spellings{"na", "n/a", "#n/a", "null", "none", "-", "?"};
  return std::ranges::count(spellings, lower_case(cell.text)) > 0;
}

// As against a number, a mistyped one or the lack of one.
bool is_word(const Cell& cell) {
  return !cell.text.empty() && cell.text.find_first_of("0123456789+-.#") != 0 && !is_number(cell, false) &&
         !is_missing_value(cell);
}

// The first lines, up to where headings must have ended.
Lines sample_of(std::string_view text) {
  constexpr std::size_t most_lines = 100;
  constexpr std::size_t enough_lines = 8;
  constexpr std::size_t enough_bytes = 1 << 18;
  Lines lines;
  std::string_view rest = text;
  while (lines.size() < (text.size() - rest.size() > enough_bytes ? enough_lines : most_lines)) {
    const std::optional<std::string_view> line = next_line(rest);
    if (!line) break;
    lines.push_back(*line);
  }
  return lines;
}

// Spreadsheets pad a table with rows of empty cells.
std::string_view without_empty_tail(std::string_view text) {
  const std::size_t last = text.find_last_not_of("\t;|, \"\r\n\x1a");
  if (last == std::string_view::npos) return text.substr(0, 0);
  return text.substr(0, text.find_first_of("\n\x1a", last));
}

// The one that turns the most lines into rows of numbers.
char choose_separator(const Lines& sample) {
  const auto rows_under = [&](char separator) {
    return std::ranges::count_if(sample, [&](std::string_view line) {
      const Cells cells = cells_of(line, separator);
      return cells.size() > 1 &&
             std::all_of(cells.begin() + 1, cells.end(), [&](const Cell& cell) { return is_numeric(cell, separator); });
    });
  };
  const char best = *std::ranges::max_element(separators, {}, rows_under);
  if (rows_under(best) > 0) return best;
  const auto* const present = std::ranges::find_first_of(separators, sample.back());
  return present == separators.end() ? ',' : *present;
}

// What pandas calls columns that have no names.
bool counts_from_zero(std::span<const Cell> cells) {
  std::size_t next = 0;
  return std::ranges::all_of(cells, [&](const Cell& cell) { return cell.text == std::to_string(next++); });
}

bool is_heading(const Cells& cells, const Layout& layout) {
  if (cells.empty()) return true;
  const auto is_datum = [&](const Cell& cell) { return is_numeric(cell, layout.separator) || is_missing_value(cell); };
  const bool no_data = std::ranges::none_of(cells, is_datum);
  if (cells.size() != layout.columns) {
    const bool has_words = std::ranges::any_of(cells_of(cells[0].text, blanks), is_word);
    return has_words || (no_data && std::ranges::any_of(cells, is_word));
  }
  if (cells[0].text.empty() && counts_from_zero(std::span(cells).subspan(1))) return true;
  return no_data && std::ranges::any_of(cells, is_word);
}

// Only under a header: without one, a labelled row could be the header itself.
bool has_labels(const Cells& header, std::span<const std::string_view> rows, const Layout& layout) {
  if (header.empty() || layout.columns < 2) return false;
  if (header.size() == layout.columns && header[0].text.empty()) return true;
  const bool r_table = header.size() + 1 == layout.columns && header[0].quoted;
  return (r_table || header.size() == layout.columns) && std::ranges::all_of(rows, [&](std::string_view line) {
           const Cells cells = cells_of(line, layout.separator);
           return cells.empty() || is_word(cells[0]) || (r_table && cells[0].quoted && !cells.back().quoted);
         });
}

char choose_decimal_mark(const File& file, const Layout& layout) {
  if (layout.body.find(layout.separator == ',' ? '"' : ',') == std::string_view::npos) return '.';
  std::optional<std::string_view> doubtful;
  Cells cells;
  std::string_view rest = layout.body;
  while (const std::optional<std::string_view> line = next_line(rest)) {
    split_cells(*line, layout.separator, cells);
    for (std::size_t i = layout.labelled ? 1 : 0; i < cells.size(); ++i) {
      if (const std::optional<char> mark = implied_mark(cells[i], layout.notation.spaces_group)) return *mark;
      const bool has_comma = cells[i].text.find(',') != std::string_view::npos;
      if (!doubtful && has_comma && is_numeric(cells[i], layout.separator)) doubtful = cells[i].text;
    }
  }
  if (!doubtful) return '.';
  if (layout.separator == ';') return ',';  // Semicolons are used where the comma is taken.
  file.fail_at(*doubtful, fmt::format("the comma in '{}' could mark decimals or thousands; save the numbers without it",
                                      *doubtful));
}

}  // namespace

Layout detect_layout(const File& file, std::vector<std::string>& doubts) {
  const std::string_view text = without_empty_tail(file.text);
  const Lines sample = sample_of(text);
  if (sample.empty()) fail("{}: the file holds no numbers", file.name);

  Layout layout;
  const bool declared = sample[0].starts_with("sep=") && sample[0].size() > 4;  // Excel's convention
  layout.separator = declared ? sample[0][4] : choose_separator(sample);
  layout.notation.spaces_group = layout.separator == ';';
  layout.columns = cells_of(sample.back(), layout.separator).size();

  Cells header;
  std::span rows(sample);
  for (; !rows.empty() && is_heading(cells_of(rows[0], layout.separator), layout); rows = rows.subspan(1)) {
    if (Cells cells = cells_of(rows[0], layout.separator); !cells.empty()) header = std::move(cells);
    // Under a header that fits, rows of another length are mistakes rather than titles.
    if (header.size() > 1 && rows.size() > 1 && cells_of(rows[1], layout.separator).size() == header.size()) {
      layout.columns = header.size();
    }
  }
  if (rows.empty()) file.fail_at(sample.back(), "expected a row of numbers, as in CSV, TSV or whitespace text");

  const Cells first = cells_of(rows[0], layout.separator);
  layout.body = {rows[0].begin(), text.end()};
  layout.columns = first.size();
  layout.labelled = has_labels(header, rows, layout);
  layout.notation.decimal_mark = choose_decimal_mark(file, layout);
  if (header.empty() && first.size() > 1 && rows.size() > 1 && counts_from_zero(first) &&
      rows[1].find('.') != std::string_view::npos) {
    doubts.push_back(
        fmt::format("{}: took this line for data, though it could be column numbers", file.place_of(rows[0])));
  }
  return layout;
}

}  // namespace gpuc::text
