#include "io/text/layout.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <span>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "io/text/headings.hpp"

namespace gpuc::text {
namespace {

// Whether a space within a cell may group thousands, as in 1 600.
bool spaces_group(char separator) { return separator != ',' && separator != blanks; }

// The first lines, up to where headings must have ended.
std::vector<std::string_view> sample_of(std::string_view text) {
  constexpr std::size_t most_lines = 100;
  constexpr std::size_t enough_lines = 8;
  constexpr std::size_t enough_bytes = 1 << 18;
  std::vector<std::string_view> lines;
  std::string_view rest = text;
  while (lines.size() < (text.size() - rest.size() > enough_bytes ? enough_lines : most_lines)) {
    const std::optional<std::string_view> line = next_line(rest);
    if (!line) break;
    lines.push_back(*line);
  }
  return lines;
}

// Tabs in a row may pad columns, or enclose empty cells. They enclose cells if each line that has tabs has as many,
// and the lines differ in which cells are empty.
bool tabs_enclose_empty_cells(std::span<const std::string_view> sample) {
  std::set<std::vector<bool>> patterns;
  for (const std::string_view line : sample) {
    std::vector<bool> is_empty;
    for (const std::string_view cell : split(line, '\t')) is_empty.push_back(trim(cell).empty());
    if (is_empty.size() < 2) continue;
    if (!patterns.empty() && patterns.begin()->size() != is_empty.size()) return false;
    patterns.insert(std::move(is_empty));
  }
  return patterns.size() > 1;
}

// A title such as "Report 2020" would pass for a row. So this starts at the first line that could be the header: one
// with no digit, above one that has some.
std::span<const std::string_view> without_titles(std::span<const std::string_view> sample) {
  const auto is_header = [](std::string_view line, std::string_view next) {
    return line.find_first_of("0123456789") == std::string_view::npos &&
           next.find_first_of("0123456789") != std::string_view::npos;
  };
  const auto header = std::ranges::adjacent_find(sample, is_header);
  return header == sample.end() ? sample : std::span(header, sample.end());
}

// The one that turns the most lines into rows of numbers; or failing that, that finds the most cells.
char choose_separator(std::span<const std::string_view> sample) {
  if (sample[0].starts_with("sep=") && sample[0].size() > 4) return sample[0][4];  // Excel's convention
  sample = without_titles(sample);
  const auto rows_under = [&](char separator) {
    const auto is_numeric = [&](const Cell& cell) { return is_number(cell, spaces_group(separator)); };
    const bool allows_empty = separator != '\t' || tabs_enclose_empty_cells(sample);
    const auto is_value = [&](const Cell& cell) {
      return cell.text.empty() ? allows_empty : is_numeric(cell) || stands_for_missing(cell);
    };
    return std::ranges::count_if(sample, [&](std::string_view line) {
      const std::vector<Cell> cells = cells_of(line, separator);
      return cells.size() > 1 && std::all_of(cells.begin() + 1, cells.end(), is_value) &&
             std::ranges::any_of(cells, is_numeric);
    });
  };
  const char best = *std::ranges::max_element(separators, {}, rows_under);
  if (rows_under(best) > 0) return best;
  return *std::ranges::max_element(separators, {},
                                   [&](char separator) { return cells_of(sample.back(), separator).size(); });
}

// Whether a line that starts as a comment could be a row of data: an error value such as #DIV/0!, or a label such as "%
// growth". A row that was commented out on purpose has a blank or a number after the mark.
bool is_hidden_row(std::string_view line, const Layout& layout) {
  const std::vector<Cell> cells = cells_of(line, layout.separator);
  if (cells.size() != layout.columns || cells[0].text.size() < 2) return false;
  if (cells[0].text[1] == ' ' && (layout.labels == 0 || layout.separator == blanks)) return false;
  if (layout.labels == 0 && is_number({cells[0].text.substr(1)}, false)) return false;
  if (cells.size() == 1)
    return line.find(' ') == std::string_view::npos && cells[0].text.find_last_of("!?/") != std::string_view::npos;
  return std::all_of(cells.begin() + 1, cells.end(), [&](const Cell& cell) {
    return is_number(cell, layout.notation.spaces_group) || cell.text == cells[0].text;
  });
}

void check_comments(const File& file, const Layout& layout) {
  if (file.text.find('#') == std::string_view::npos && file.text.find('%') == std::string_view::npos) return;
  std::size_t variables = 0;
  for (const std::string_view line : split(file.text, '\n')) {
    if (!is_comment(line)) continue;
    if (is_hidden_row(line, layout)) {
      file.fail_at(
          line, fmt::format("'{}' could start a row or a comment; {}", cells_of(line, layout.separator)[0].text,
                            layout.labels > 0 ? "put the label in quotes, or delete the line"
                                              : fmt::format("fix the cell, or skip the row with a space after the {}",
                                                            trim(line)[0])));
    }
    if (line.starts_with("# type: sparse") || line.starts_with("# ndims:") ||
        (line.starts_with("# name:") && ++variables > 1)) {
      file.fail_at(line, "this Octave file is not one full matrix; save one with -ascii");
    }
  }
}

// A spreadsheet saves an empty cell of a lone column as a blank line. In double-spaced text, every row has one.
void report_blank_line(const File& file, const Layout& layout, std::vector<std::string>& warnings) {
  if (layout.columns != 1) return;
  std::optional<std::string_view> blank;
  bool has_adjacent_rows = false;
  bool follows_row = false;
  for (std::string_view rest = layout.body; !rest.empty() && !(blank && has_adjacent_rows);) {
    const std::string_view line = take_line(rest);
    const bool is_row = !trim(line).empty();
    if (!is_row && !blank) blank = line;
    has_adjacent_rows |= is_row && follows_row;
    follows_row = is_row;
  }
  if (blank && (has_adjacent_rows || !layout.names.empty()))
    warnings.push_back(
        fmt::format("{}: left out this blank line; write nan for a missing value", file.place_of(*blank)));
}

}  // namespace

std::string_view without_empty_tail(const File& file, const TableOptions& options, std::vector<std::string>& warnings) {
  const std::string_view text = file.text;
  const std::size_t last = text.find_last_not_of("\t;|, \"\r\n\x1a");
  if (last == std::string_view::npos) return text.substr(0, 0);
  // If cells may be missing, so may all of a row's.
  if (options.missing) return text.substr(0, text.find('\x1a', last));
  const std::string_view kept = text.substr(0, text.find_first_of("\n\x1a", last));
  if (const std::size_t at = text.find_first_of(",;|\"", kept.size()); at != std::string_view::npos)
    warnings.push_back(fmt::format("{}: left out the empty cells from here on", file.place_of(text.substr(at))));
  return kept;
}

char choose_decimal_mark(const File& file, const Layout& layout, char separator) {
  if (layout.body.find(layout.separator == ',' ? '"' : ',') == std::string_view::npos) return '.';
  std::optional<std::string_view> ambiguous;
  std::vector<Cell> cells;
  std::string_view rest = layout.body;
  while (const std::optional<std::string_view> line = next_line(rest)) {
    split_cells(*line, layout.separator, cells);
    for (std::size_t i = layout.labels; i < cells.size(); ++i) {
      if (const std::optional<char> mark = implied_mark(cells[i], layout.notation.spaces_group)) return *mark;
      const bool has_comma = cells[i].text.find(',') != std::string_view::npos;
      if (!ambiguous && has_comma && is_number(cells[i], layout.notation.spaces_group)) ambiguous = cells[i].text;
    }
  }
  if (!ambiguous) return '.';
  if (separator == ';') return ',';  // Semicolons are used where the comma is taken.
  file.fail_at(
      *ambiguous,
      fmt::format("the comma in '{}' could mark decimals or thousands; save the numbers without it", *ambiguous));
}

Layout detect_layout(const File& file, const TableOptions& options, std::vector<std::string>& warnings) {
  const std::string_view text = without_empty_tail(file, options, warnings);
  const std::vector<std::string_view> sample = sample_of(text);
  if (sample.empty()) fail("{}: the file holds no numbers", file.name);

  Layout layout{.separator = choose_separator(sample)};
  layout.notation.spaces_group = spaces_group(layout.separator);
  const Headings headings = find_headings(file, sample, layout.separator, options, warnings);
  layout.body = {sample[headings.lines].begin(), text.end()};
  layout.columns = headings.columns;
  layout.labels = headings.labels;
  layout.names = headings.names;
  layout.notation.decimal_mark = choose_decimal_mark(file, layout, layout.separator);
  layout.missing = options.missing;
  check_comments(file, layout);
  report_blank_line(file, layout, warnings);
  return layout;
}

}  // namespace gpuc::text
