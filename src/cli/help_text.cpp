#include "cli/help_text.hpp"

#include "base/text.hpp"

namespace gpuc {
namespace {

constexpr std::size_t help_width = 100;

// The last space from `first` to `last` that is outside single quotes, if those count.
std::size_t last_break(std::string_view line, std::size_t first, std::size_t last, bool heeds_quotes) {
  std::size_t found = std::string_view::npos;
  bool is_quoted = false;
  for (std::size_t i = first; i <= last; ++i) {
    if (heeds_quotes && line[i] == '\'') is_quoted = !is_quoted;
    if (line[i] == ' ' && !is_quoted) found = i;
  }
  return found;
}

std::string wrapped(std::string line, bool is_example) {
  const std::size_t indent = is_example ? 6 : help_description_column;
  const std::string_view mark = is_example ? " \\" : "";
  std::string text;
  while (line.size() > help_width) {
    const std::size_t space = last_break(line, indent, help_width - mark.size(), is_example);
    if (space == std::string_view::npos) break;
    text.append(line, 0, space).append(mark).append("\n");
    line = std::string(indent, ' ') + line.substr(space + 1);
  }
  return text + line + '\n';
}

}  // namespace

std::string fit_help(std::string_view help) {
  std::string text;
  bool is_example = false;
  for (const std::string_view line : split(trim(help), '\n')) {
    if (line.empty() && text.ends_with("\n\n")) continue;
    is_example |= line == "Examples:";
    text += wrapped(std::string(line), is_example);
  }
  return text;
}

}  // namespace gpuc
