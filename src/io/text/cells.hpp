#pragma once

// Lines of text, and the cells in them.

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpuc::text {

/// As a separator, this stands for any run of spaces and tabs.
constexpr char blanks = ' ';

/// Those that a table may use. Where several fit, the earlier wins.
inline constexpr std::array separators{'\t', ';', '|', ',', blanks};

struct Cell {
  std::string_view text;  ///< Without quotes, or the blanks around it.
  bool quoted = false;
};

/// Replaces `cells` with those of the line. Empty ones at the end do not count.
void split_cells(std::string_view line, char separator, std::vector<Cell>& cells);
std::vector<Cell> cells_of(std::string_view line, char separator);

bool is_comment(std::string_view line);

/// Takes a line off the front of `rest`, and gives it without its line feed.
std::string_view take_line(std::string_view& rest);

/// Takes the next line that is neither blank nor a comment off the front of `rest`.
std::optional<std::string_view> next_line(std::string_view& rest);

/// A whole text file, so that an error about any part of it can give the line. It does not own the text.
struct File {
  std::string name;
  std::string_view text;

  /// "NAME:LINE". `part` must be a view into `text`.
  std::string place_of(std::string_view part) const;
  [[noreturn]] void fail_at(std::string_view part, const std::string& cause) const;
};

}  // namespace gpuc::text
