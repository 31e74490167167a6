#include "io/text/columns.hpp"

#include <algorithm>
#include <cmath>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "io/text/layout.hpp"
#include "io/text/totals.hpp"

namespace gpuc::text {
namespace {

// Takes a line off the front of `rest`, and with it the lines that a quoted cell runs on to.
std::string_view next_record(std::string_view& rest, char separator) {
  std::size_t end = 0;
  for (bool starts_cell = true; end < rest.size() && rest[end] != '\n'; ++end) {
    const char letter = rest[end];
    if (letter == '"' && starts_cell) {
      const std::size_t closing = rest.find('"', end + 1);
      if (closing != std::string_view::npos) end = closing;
    } else {
      starts_cell = letter == separator || (starts_cell && letter == ' ') || (separator == blanks && letter == '\t');
    }
  }
  const std::string_view record = rest.substr(0, end);
  rest.remove_prefix(std::min(end + 1, rest.size()));
  return record;
}

// As cells_of(), but padded to `expected` cells if the record ends in empty ones.
std::vector<Cell> all_cells_of(std::string_view record, char separator, std::size_t expected) {
  std::vector<Cell> cells = cells_of(record, separator);
  const bool may_have_more = std::cmp_greater_equal(std::ranges::count(record, separator) + 1, expected);
  if (cells.size() < expected && may_have_more && separator != blanks) cells.resize(expected);
  return cells;
}

struct HeaderLine {
  std::string_view record;
  std::string_view body;
  char separator = ',';
  std::vector<std::string> names = {};
  std::size_t matches = 0;  // Of the wanted names.
};

std::vector<std::string> names_in_record(std::string_view record, char separator) {
  // NumPy's savetxt writes its header as a comment.
  if (record.starts_with("# ")) record.remove_prefix(2);
  std::vector<std::string> names;
  for (const Cell& cell : cells_of(record, separator)) {
    std::string& name = names.emplace_back(cell.text);
    for (std::size_t at = 0; cell.quoted && (at = name.find("\"\"", at)) != std::string::npos;) name.erase(at++, 1);
  }
  return names;
}

bool is_numeral(const std::string& text) { return is_number({text}, false); }

// The indices of the columns with this name. Case is ignored unless one matches exactly.
std::vector<std::size_t> columns_named(const std::vector<std::string>& names, const std::string& name) {
  const bool is_exact = std::ranges::count(names, name) > 0;
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (is_exact ? names[i] == name : lower_case(names[i]) == lower_case(name)) places.push_back(i);
  }
  return places;
}

// The header is the first line that has the most of the wanted names, since titles may stand above it.
// Below the first line, a name that is a number does not count, since the data may have it.
HeaderLine find_header(const File& file, const std::vector<std::string>& wanted) {
  constexpr std::size_t most_lines = 100;
  HeaderLine best;
  for (const char separator : separators) {
    std::string_view rest = file.text;
    for (std::size_t line = 0; line < most_lines && !rest.empty(); ++line) {
      HeaderLine header{.record = next_record(rest, separator), .body = rest, .separator = separator};
      header.names = names_in_record(header.record, separator);
      const auto is_there = [&](const std::string& name) {
        return !columns_named(header.names, name).empty() && (line == 0 || !is_numeral(name));
      };
      header.matches = narrow<std::size_t>(std::ranges::count_if(wanted, is_there));
      const bool is_earlier = header.matches > 0 && header.record.data() < best.record.data();
      // With no match, the first line's cells are listed in the error.
      const bool is_first_split = header.matches == 0 && line == 0 && best.names.size() < 2;
      if (header.matches > best.matches || (header.matches == best.matches && (is_earlier || is_first_split)))
        best = std::move(header);
    }
  }
  return best;
}

std::vector<std::size_t> places_of(const std::vector<std::string>& wanted, const HeaderLine& header, const File& file) {
  constexpr std::size_t most_listed = 20;
  std::vector<std::size_t> places;
  for (const std::string& name : wanted) {
    const std::vector<std::size_t> found = columns_named(header.names, name);
    const std::size_t count = found.size();
    if (count > 1) file.fail_at(header.record, fmt::format("{} columns are called '{}'", count, name));
    if (count == 0) {
      std::vector<std::string> listed = header.names;
      listed.resize(std::min(listed.size(), most_listed));
      if (listed.size() < header.names.size()) listed.emplace_back("...");
      fail("there is no column '{}'; the headings are {}", name, join(listed, ", "));
    }
    places.push_back(found[0]);
  }
  return places;
}

// pandas writes a condition as True or False.
std::string_view as_number(const Cell& cell) {
  if (cell.text.size() < 4 || cell.text.size() > 5 || cell.text.back() <= '9') return cell.text;
  const std::string word = lower_case(cell.text);
  return word == "true" ? "1" : word == "false" ? "0" : cell.text;
}

// The wanted cells alone, in quotes and between tabs. Each row keeps its line number, for messages.
std::string extract(const File& file, const HeaderLine& header, const std::vector<std::size_t>& places) {
  std::string text(narrow<std::size_t>(std::count(file.text.begin(), header.body.begin(), '\n')), '\n');
  const std::size_t columns = header.names.size();
  std::optional<std::size_t> labels;  // R leaves out the heading of its row names.
  for (std::string_view rest = header.body; !rest.empty();) {
    const std::string_view record = next_record(rest, header.separator);
    const std::vector<Cell> cells = all_cells_of(record, header.separator, columns + labels.value_or(0));
    const bool is_blank = record.find_first_not_of(" \r\x1a") == std::string_view::npos;
    const bool is_remark = is_comment(record) && (cells.size() < columns || columns == 1);
    if (!is_blank && !is_remark) {
      if (!labels) labels = cells.size() == columns + 1 && cells[0].quoted ? 1 : 0;
      if (cells.size() != columns + *labels)
        file.fail_at(record, fmt::format("expected {} columns, found {}", columns + *labels, cells.size()));
      for (const std::size_t place : places) {
        const std::string_view cell = as_number(cells[*labels + place]);
        if (cell.find_first_of("\n\"") != std::string_view::npos)
          file.fail_at(record, fmt::format("the column '{}' holds text, not a number", header.names[place]));
        text.append(1, '"').append(cell).append("\"\t");
      }
    }
    text.append(1 + narrow<std::size_t>(std::ranges::count(record, '\n')), '\n');
  }
  return text;
}

}  // namespace

bool has_heading(const File& file, const std::string& name, const TableOptions& options) {
  const HeaderLine header = find_header(file, {name});
  return header.matches > 0 && options.header.value_or(!std::ranges::all_of(header.names, is_numeral));
}

Array parse_named_columns(const File& file, std::string_view selection, const TableOptions& options,
                          std::vector<std::string>& warnings) {
  std::vector<std::string> wanted{std::string(selection)};
  HeaderLine header = find_header(file, wanted);
  if (header.matches == 0 || (header.names.size() == 1 && selection.find(',') != std::string_view::npos)) {
    wanted.clear();
    for (const std::string_view name : split(selection, ',')) wanted.emplace_back(trim(name));
    if (wanted.size() > 1 && wanted.back().empty()) wanted.pop_back();
    header = find_header(file, wanted);
  }
  if (options.header == false) fail("columns are chosen by their headings, but --header says that there are none");
  if (!options.header && !header.names.empty() && std::ranges::all_of(header.names, is_numeral))
    file.fail_at(header.record, "this row could be data or the headings; add --header yes if it names the columns");
  const std::size_t tail = file.text.size() - without_empty_tail(file, options, warnings).size();
  header.body.remove_suffix(std::min(tail, header.body.size()));
  const std::string text = extract(file, header, places_of(wanted, header, file));
  const File columns{file.name, text};
  Layout layout{.body = text,
                .separator = '\t',
                .columns = wanted.size(),
                .names = wanted,
                .missing = options.missing,
                .is_selection = true};
  layout.notation.decimal_mark = choose_decimal_mark(columns, layout, header.separator);
  ParsedRows rows = parse_rows(columns, layout, options.type);
  if (!rows.rounded.empty())
    columns.fail_at(rows.rounded, fmt::format("f64 would round {}; read its column by itself", rows.rounded));
  drop_total_row(file, header.body, header.separator, rows.matrix, warnings);
  if (wanted.size() == 1 && (wanted[0] == selection || !selection.ends_with(',')))
    rows.matrix.reshape({rows.matrix.shape()[0]});
  return rows.matrix;
}

}  // namespace gpuc::text
