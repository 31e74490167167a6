#include "commands/calc/request.hpp"

#include <cmath>

#include "base/choice.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "calc/expression.hpp"

namespace gpuc::calc {
namespace {

CellWindow parse_window(const std::string& text) {
  const auto [width, height, x, y] = parse_rectangle(text);
  return {x, y, width, height};
}

std::array<double, 2> parse_range(const std::string& text) {
  const std::vector<std::string_view> ends = split(text, ':');
  const std::array range{parse_number(trim(ends.front())).value_or(NAN), parse_number(trim(ends.back())).value_or(NAN)};
  if (ends.size() != 2 || !std::isfinite(range[1] - range[0]) || range[0] == range[1])
    fail_usage("expected A:B, two different numbers, not '{}'", text);
  return range;
}

}  // namespace

std::optional<NoData> parse_no_data(std::string_view text) {
  const std::optional<double> value = parse_number(text);
  if (!value) return std::nullopt;
  const bool is_negative = text.starts_with('-');
  const std::optional<std::uint64_t> magnitude = parse_count(text.substr(is_negative ? 1 : 0));
  if (!magnitude) return NoData{*value};
  const Integer exact = is_negative ? -Integer{*magnitude} : Integer{*magnitude};
  return exact == static_cast<Integer>(*value) ? NoData{*value} : NoData{*value, exact};
}

void Request::bind(const std::string& name, const std::string& value) {
  if (!is_name(name)) fail_usage("'{}' is not a name: use letters, digits and _, starting with no digit", name);
  sources.erase(name);
  definitions.erase(name);
  const std::size_t colon = value.rfind(':');
  const auto band = colon == std::string::npos ? std::nullopt : parse_count(std::string_view(value).substr(colon + 1));
  if (parse_number(value)) {
    definitions[name] = lower_case(value);
  } else {
    std::size_t position = 0;
    for (const auto& [other, source] : sources) position = std::max(position, source.position + 1);
    sources[name] = {band ? value.substr(0, colon) : value, band, {}, position};
  }
}

void Request::set(std::string_view option, const std::string& text) {
  if (option == "output") output = text;
  if (option == "format") format = parse_data_format(text);
  if (option == "window") window = parse_window(text);
  if (option == "range") range = parse_range(text);
  if (option == "dtype") dtype = parse_stored_dtype(text);
  if (option == "header") reading.table.header = parse_choice(yes_or_no, text);
  if (option == "index") reading.table.index = parse_choice(yes_or_no, text);
  if (option == "scale") reading.scale = parse_choice(scale_uses, text);
  if (option == "align") reading.alignment = parse_choice(alignments, text);
  if (option == "nodata" || option == "result-nodata") {
    const std::optional<NoData> value = parse_no_data(text);
    if (!value) fail_usage("expected a number, not '{}'", text);
    (option == "nodata" ? nodata : result_nodata) = value;
  } else if (option == "histogram") {
    bins = parse_count(text);
    if (bins.value_or(0) - 1 >= max_bins) fail_usage("expected from 1 to {} bins, not '{}'", max_bins, text);
  } else if (option == "colormap") {
    colour_map = parse_choice(colour_maps, text);
  }
}

}  // namespace gpuc::calc
