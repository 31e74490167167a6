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

double parse_percent(std::string_view text) {
  const double percent = parse_number(trim(text.substr(0, text.find('%')))).value_or(NAN);
  if (!(percent >= 0) || percent > 100 || text.find('%') < text.size() - 1)
    fail_usage("expected a percentile from 0 to 100, not '{}'", text);
  return percent;
}

std::vector<double> parse_percentiles(const std::string& text) {
  std::vector<double> percents;
  for (const std::string_view item : split(text, ',')) percents.push_back(parse_percent(trim(item)));
  if (percents.size() > max_percentiles)
    fail_usage("there are {} percentiles, and the limit is {}", percents.size(), max_percentiles);
  return percents;
}

std::array<RangeEnd, 2> parse_range(const std::string& text) {
  const auto parse_end = [](std::string_view end) {
    return end.ends_with('%') ? RangeEnd{parse_percent(end), true} : RangeEnd{parse_number(end).value_or(NAN)};
  };
  const std::vector<std::string_view> ends = split(text, ':');
  const RangeEnd low = parse_end(trim(ends.front()));
  const RangeEnd high = parse_end(trim(ends.back()));
  if (ends.size() != 2 || !std::isfinite(high.number - low.number) ||
      (low.number == high.number && low.is_percent == high.is_percent))
    fail_usage("expected A:B, two different numbers or percentiles such as 2%:98%, not '{}'", text);
  return {low, high};
}

std::array<std::size_t, 2> parse_result_size(const std::string& text) {
  const std::optional<std::vector<std::size_t>> sides = parse_counts(lower_case(text), 'x');
  if (!sides || sides->size() > 2 || sides->front() == 0 || sides->back() == 0)
    fail_usage("expected WxH, such as 256x256, not '{}'", text);
  if (sides->front() > default_max_pixels / sides->back()) fail_usage("{} is more than a billion cells", text);
  return {sides->front(), sides->back()};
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
    sources[name] =
        band ? Source{value.substr(0, colon), std::to_string(*band), {}, position} : Source{value, {}, {}, position};
  }
}

void Request::set(std::string_view option, const std::string& text) {
  if (option == "output") output = text;
  if (option == "format") packing.is_cog = lower_case(text) == "cog";
  if (option == "format") format = packing.is_cog ? ImageFormat::Tiff : parse_data_format(text);
  if (option == "compress") packing.compression = parse_choice(gdal::tiff_compressions, text);
  if (option == "size") size = parse_result_size(text);
  if (option == "zones") zones = text;
  if (option == "percentiles") percentiles = parse_percentiles(text);
  if (option == "missing") reading.table.missing = parse_missing(text);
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
  } else if (option == "top") {
    top = parse_count(text);
    if (top.value_or(0) - 1 >= max_top_count)
      fail_usage("expected a count from 1 to {}, not '{}'", max_top_count, text);
  } else if (option == "colormap") {
    colour_map = parse_choice(colour_maps, text);
  }
}

}  // namespace gpuc::calc
