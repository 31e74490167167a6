#include "cli/values.hpp"

#include "base/limits.hpp"

namespace gpuc {

std::optional<std::array<std::size_t, 2>> parse_pair(std::string_view text, char separator) {
  const auto counts = parse_counts(text, separator);
  if (!counts || counts->size() != 2 || counts->front() == 0 || counts->back() == 0) return std::nullopt;
  return std::array{counts->front(), counts->back()};
}

std::array<std::size_t, 2> parse_picture_size(std::string_view text) {
  const auto size = parse_pair(lower_case(text), 'x');
  if (!size) fail_usage("expected WxH, such as 800x600, not '{}'", text);
  if ((*size)[0] > default_max_pixels / (*size)[1]) fail_usage("{} is more than a billion pixels", text);
  return *size;
}

double parse_between(std::string_view text, double low, double high) {
  const std::optional<double> number = parse_number(text);
  if (number && *number >= low && *number <= high) return *number;
  fail_usage("expected a number from {:g} to {:g}, not '{}'", low, high, text);
}

void declare_table_options(Options& add, text::TableOptions& options) {
  add.choice("--header", "Whether a table's first row names its columns", yes_or_no, options.header);
  add.choice("--index", "Whether a table's first column names its rows", yes_or_no, options.index);
  add.value("--missing", "V", "The value of a table's empty cells, such as nan; by default they are an error",
            [&](const std::string& text) { options.missing = parse_missing(text); });
}

void declare_input_options(Options& add, InputOptions& options) {
  declare_table_options(add, options.table);
  add.choice("--scale", "Whether to apply a raster's scale and offset", scale_uses, options.scale);
}

void declare_alignment(Options& add, InputOptions& options) {
  add.choice("--align", "For rasters on other grids than the first: nearest, bilinear or ignore", alignments,
             options.alignment, "HOW");
}

void declare_force(Options& add, bool& force) {
  add.flag("--force", "Replace an input even if something of it is lost", force);
}

void declare_graphics(Options& add, std::optional<Graphics>& graphics) {
  add.choice("--graphics", "Show pictures by kitty, sixel or blocks; by default, the terminal is asked",
             graphics_protocols, graphics, "HOW");
}

void declare_live_options(Options& add, LiveOptions& options) {
  add.value("--fps", "RATE", "Frames a second; default 60",
            [&](const std::string& text) { options.fps = parse_between(text, 0.001, 10000); });
  add.choice("--color", "How to draw; by default, as TERM and COLORTERM say", palettes, options.palette);
}

}  // namespace gpuc
