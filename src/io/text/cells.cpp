#include "io/text/cells.hpp"

#include <algorithm>

#include "base/fail.hpp"

namespace gpuc::text {
namespace {

bool is_blank(char letter) { return letter == ' ' || letter == '\t' || letter == '\r'; }

std::string_view without_blanks(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

// The place after the quote that closes the one at the start, or 0. Inside, a doubled quote stands for itself.
std::size_t after_quotes(std::string_view text) {
  std::size_t at = 0;
  while (at < text.size() && text[at] == '"') {
    const std::size_t closing = text.find('"', at + 1);
    if (closing == std::string_view::npos) return 0;
    at = closing + 1;
  }
  return at;
}

}  // namespace

void split_cells(std::string_view line, char separator, std::vector<Cell>& cells) {
  cells.clear();
  while (!line.empty()) {
    while (!line.empty() && is_blank(line.front()) && (separator == blanks || line.front() != separator)) {
      line.remove_prefix(1);
    }
    const std::size_t quoted = after_quotes(line);
    const std::size_t end =
        separator == blanks
            ? static_cast<std::size_t>(std::find_if(line.begin() + quoted, line.end(), is_blank) - line.begin())
            : std::min(line.find(separator, quoted), line.size());
    const std::string_view text = without_blanks(line.substr(0, end));
    const bool in_quotes = quoted > 0 && text.size() == quoted;
    cells.push_back({in_quotes ? without_blanks(text.substr(1, quoted - 2)) : text, in_quotes});
    line.remove_prefix(std::min(end + 1, line.size()));
  }
  while (!cells.empty() && cells.back().text.empty()) cells.pop_back();
}

std::vector<Cell> cells_of(std::string_view line, char separator) {
  std::vector<Cell> cells;
  split_cells(line, separator, cells);
  return cells;
}

bool is_comment(std::string_view line) {
  line = without_blanks(line);
  // Spreadsheets write #N/A for a missing value.
  return line.starts_with('%') || (line.starts_with('#') && !line.starts_with("#N/A"));
}

std::string_view take_line(std::string_view& rest) {
  const std::string_view line = rest.substr(0, rest.find('\n'));
  rest.remove_prefix(std::min(line.size() + 1, rest.size()));
  return line;
}

std::optional<std::string_view> next_line(std::string_view& rest) {
  while (!rest.empty()) {
    const std::string_view line = take_line(rest);
    if (!without_blanks(line).empty() && !is_comment(line)) return line;
  }
  return std::nullopt;
}

std::string File::place_of(std::string_view part) const {
  return fmt::format("{}:{}", name, 1 + std::count(text.begin(), part.begin(), '\n'));
}

void File::fail_at(std::string_view part, const std::string& cause) const { fail("{}: {}", place_of(part), cause); }

}  // namespace gpuc::text
