#include "cli/values.hpp"

namespace gpuc {

std::optional<std::array<std::size_t, 2>> parse_pair(std::string_view text, char separator) {
  const std::vector<std::string_view> parts = split(text, separator);
  const std::array<std::size_t, 2> pair{parse_count(parts.front()).value_or(0), parse_count(parts.back()).value_or(0)};
  return parts.size() == 2 && pair[0] > 0 && pair[1] > 0 ? std::optional(pair) : std::nullopt;
}

std::array<std::size_t, 2> parse_picture_size(std::string_view text) {
  constexpr std::size_t most_pixels = 1'000'000'000;
  const auto size = parse_pair(lower_case(text), 'x');
  if (!size) fail_usage("expected WxH, such as 800x600, not '{}'", text);
  if ((*size)[0] > most_pixels / (*size)[1]) fail_usage("{} is more than a billion pixels", text);
  return *size;
}

double parse_between(std::string_view text, double low, double high) {
  const std::optional<double> number = parse_number(text);
  if (number && *number >= low && *number <= high) return *number;
  fail_usage("expected a number from {:g} to {:g}, not '{}'", low, high, text);
}

void declare_live_options(Options& add, LiveOptions& options) {
  add.value("--fps", "RATE", "Frames a second; default 60",
            [&](const std::string& text) { options.fps = parse_between(text, 0.001, 10000); });
  add.choice("--color", "How to draw; by default, as TERM and COLORTERM say", palettes, options.palette);
}

}  // namespace gpuc
