#include "image/parameter.hpp"

#include <cmath>

namespace gpuc::image {
namespace {

template <class T>
Setting<T> ranged_setting(std::string name, const std::string& help, Range<T> range) {
  constexpr bool whole = std::is_integral_v<T>;
  return {{std::move(name), Parameter::Kind::Number, whole ? "N" : "X",
           fmt::format("{} ({} to {})", help, range.low, range.high)},
          range.initial,
          [range](std::string_view text) {
            const double value = parse_number(text).value_or(std::nan(""));
            if (value >= range.low && value <= range.high && (!whole || value == std::floor(value)))
              return static_cast<T>(value);
            fail_usage("expected a {}number from {} to {}, not '{}'", whole ? "whole " : "", range.low, range.high,
                       text);
          }};
}

}  // namespace

void copy_settings(const std::vector<Parameter*>& from, const std::vector<Parameter*>& to) {
  for (std::size_t i = 0; i < from.size(); ++i) {
    for (const std::string& text : from[i]->texts()) to.at(i)->set(text, from[i]->origin());
  }
}

Setting<bool> switch_setting(std::string name, std::string help) {
  return {{std::move(name), Parameter::Kind::Switch, "", std::move(help)}, false, [](std::string_view text) {
            if (text != "true" && text != "false") fail_usage("expected true or false, not '{}'", text);
            return text == "true";
          }};
}

Setting<double> number_setting(std::string name, const std::string& help, Range<double> range) {
  return ranged_setting(std::move(name), help, range);
}

Setting<int> integer_setting(std::string name, const std::string& help, Range<int> range) {
  return ranged_setting(std::move(name), help, range);
}

Setting<std::string> text_setting(Parameter::Description description) {
  return {std::move(description), {}, [](std::string_view text) { return std::string(text); }};
}

}  // namespace gpuc::image
