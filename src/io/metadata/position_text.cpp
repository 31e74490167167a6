#include "io/metadata/position_text.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <vector>

#include "base/text.hpp"

namespace gpuc {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view decimal_digits = "0123456789";

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
bool is_letter(char c) { return is_upper(c) || is_lower(c); }

bool holds_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return text.find(part) != std::string_view::npos; });
}

std::string_view after_any(std::string_view text, std::string_view skipped) {
  return text.substr(std::min(text.find_first_not_of(skipped), text.size()));
}

// In lower case. "LRFTargetLat" has "lrf", "target" and "lat".
std::vector<std::string> words_in_name(std::string_view name) {
  std::vector<std::string> words;
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (!is_letter(name[i])) continue;
    const char before = i > 0 ? name[i - 1] : ' ';
    const bool leads_lower_case = i + 1 < name.size() && is_lower(name[i + 1]);
    if (!is_letter(before) || (is_upper(name[i]) && (is_lower(before) || leads_lower_case))) words.emplace_back();
    words.back() += lower_case(name.substr(i, 1));
  }
  return words;
}

// A number in a text, with what surrounds it.
struct Numeral {
  std::string_view before;
  double whole = 0;
  std::size_t decimals = 0;  // Less any zeros at the end.
  std::string_view after;

  // Not the seconds of a time, or part of a version.
  bool stands_alone() const {
    const bool continues =
        before.size() >= 2 && (before.back() == ':' || before.back() == '.') && is_digit(before[before.size() - 2]);
    const bool is_continued = after.size() >= 2 && after[0] == '.' && is_digit(after[1]);
    return !continues && !is_continued;
  }

  bool could_be_degrees(std::size_t least_decimals) const {
    return whole <= 180 && decimals >= least_decimals && stands_alone();
  }
};

std::optional<Numeral> next_numeral(std::string_view text, std::size_t from) {
  const std::size_t start = text.find_first_of(decimal_digits, from);
  if (start == std::string_view::npos) return std::nullopt;
  const auto run_at = [&](std::size_t at) {
    const std::string_view rest = text.substr(std::min(at, text.size()));
    return rest.substr(0, rest.find_first_not_of(decimal_digits));
  };
  const std::string_view whole = run_at(start);
  const std::size_t point = start + whole.size();
  const std::string_view fraction = run_at(point + 1);
  // A comma is a decimal mark only before more digits than a list of small numbers or a thousands group would have.
  const bool has_fraction = !fraction.empty() && (text[point] == '.' || (text[point] == ',' && fraction.size() >= 5));
  return Numeral{.before = text.substr(0, start),
                 .whole = parse_number(whole).value_or(1e9),
                 .decimals = has_fraction ? fraction.find_last_not_of('0') + 1 : 0,
                 .after = text.substr(has_fraction ? point + 1 + fraction.size() : point)};
}

// "lat=12.3", "GPS: N 12".
bool is_labelled(const Numeral& number) {
  constexpr std::size_t reach = 32;
  std::string_view label = number.before.substr(number.before.size() - std::min(number.before.size(), reach));
  label = label.substr(0, label.find_last_not_of(" \t=:\"'([>+-") + 1);
  if (label.ends_with(" N") || label.ends_with(" S")) label = label.substr(0, label.find_last_not_of(" :=NS") + 1);
  std::size_t start = label.size();
  while (start > 0 && is_letter(label[start - 1])) --start;
  const std::string word = lower_case(label.substr(start));
  const bool is_plain_word = word == "long" || word == "alt" || word == "altitude";
  return names_a_position(label.substr(start)) && (!is_plain_word || number.decimals > 0);
}

bool starts_with_hemisphere(std::string_view text) {
  return !text.empty() && "NSEW"sv.find(text[0]) != std::string_view::npos && (text.size() == 1 || !is_letter(text[1]));
}

// 12 deg 20', 12.3 deg N, 44" N and 1220.74,N; but not an angle of view, or a lens called f/1.8 S.
bool has_compass_notation(const Numeral& number) {
  const std::string_view rest = after_any(number.after, " ");
  for (const std::string_view sign : {"\xc2\xb0"sv, "\xc2\xba"sv, "\xb0"sv, "degrees"sv, "deg"sv}) {
    if (!rest.starts_with(sign)) continue;
    const std::string_view next = after_any(rest.substr(sign.size()), " ");
    return starts_with_hemisphere(next) || (!next.empty() && is_digit(next[0]) && number.whole < 180);
  }
  const bool is_minutes = rest.starts_with('\'') || rest.starts_with('"');
  return (is_minutes || (number.whole >= 1 && number.decimals >= 2)) &&
         starts_with_hemisphere(after_any(rest, "'\", "));
}

// 47:36:44.4N.
bool has_colon_notation(const Numeral& number) {
  const std::string_view before = number.before;
  const bool follows_a_field = before.size() >= 2 && before.back() == ':' && is_digit(before[before.size() - 2]);
  return follows_a_field && starts_with_hemisphere(after_any(number.after, " "));
}

std::string_view text_between(const Numeral& first, const Numeral& second) {
  return {first.after.begin(), second.before.end()};
}

// One fine number may be a version, a DOI or a focal length, so it takes two: "12.345, -98.765" or
// {"y":12.3456,"x":9.8765}.
bool is_coordinate_pair(const Numeral& first, const Numeral& second) {
  constexpr std::size_t longest_label = 8;
  const std::string_view between = text_between(first, second);
  const bool is_list = after_any(between, " ,;/+-NSEW").empty();
  const bool is_near_origin = first.whole + second.whole < 1;
  if (!is_list && (is_near_origin || between.size() > longest_label)) return false;
  const std::size_t decimals = is_near_origin ? 5 : is_list ? 3 : 4;
  // In a list, one of them may have been a round number.
  const bool one_is_fine = is_list && !is_near_origin && std::max(first.decimals, second.decimals) >= 5;
  return first.could_be_degrees(one_is_fine ? 1 : decimals) && second.could_be_degrees(one_is_fine ? 1 : decimals);
}

// UTM's metres: "463321E 5273310N".
bool is_grid_reference(const Numeral& first, const Numeral& second) {
  const auto is_metres = [](const Numeral& number, char axis) {
    return number.whole >= 1e5 && number.whole < 1e8 && after_any(number.after, " m").starts_with(axis);
  };
  return is_metres(first, 'E') && is_metres(second, 'N') && after_any(text_between(first, second), " ,mE").empty();
}

// An Open Location Code, whole or shortened: "8FVCJG66+WW".
bool holds_plus_code(std::string_view text) {
  constexpr std::string_view alphabet = "23456789CFGHJMPQRVWX";
  for (std::size_t plus = text.find('+'); plus != std::string_view::npos; plus = text.find('+', plus + 1)) {
    const std::size_t start = plus == 0 ? 0 : text.find_last_not_of(alphabet, plus - 1) + 1;
    const std::size_t end = std::min(text.find_first_not_of(alphabet, plus + 1), text.size());
    const bool is_word = (start == 0 || !is_letter(text[start - 1])) && (end == text.size() || !is_letter(text[end]));
    const bool has_letter = std::ranges::any_of(text.substr(start, end - start), is_letter);
    if (is_word && has_letter && plus - start >= 4 && plus - start <= 8 && end - plus > 2) return true;
  }
  return false;
}

}  // namespace

bool names_a_position(std::string_view name) {
  if (holds_any(lower_case(name), {"gps", "gnss", "latitude", "longitude", "longtitude", "altitude", "coordinates",
                                   "geotag", "geohash", "geoloc", "latlon", "latlng", "easting", "northing"}))
    return true;
  constexpr std::array abbreviations{"lat"sv, "lon"sv, "lng"sv, "geo"sv, "utm"sv, "mgrs"sv, "ecef"sv, "coords"sv};
  const std::vector<std::string> words = words_in_name(name);
  if (std::ranges::find_first_of(words, abbreviations) != words.end()) return true;
  return !words.empty() && (words.back() == "long" || words.back() == "alt");
}

bool mentions_a_position(std::string_view text) {
  std::string plain(text);
  std::erase(plain, '\0');
  if (holds_any(lower_case(plain), {"geohash", "plus.codes", "w3w.co", "what3words", "goo.gl/maps", "maps.app.goo"}))
    return true;
  std::optional<Numeral> previous;
  for (auto number = next_numeral(plain, 0); number;
       number = next_numeral(plain, plain.size() - number->after.size())) {
    if (is_labelled(*number) || has_compass_notation(*number) || has_colon_notation(*number)) return true;
    if (previous && (is_coordinate_pair(*previous, *number) || is_grid_reference(*previous, *number))) return true;
    previous = number;
  }
  return holds_plus_code(plain);
}

bool could_be_a_coordinate(std::string_view text) {
  const std::optional<Numeral> number = next_numeral(text, 0);
  return number && after_any(number->before, " +-").empty() && trim(number->after).empty() && number->whole >= 1 &&
         number->could_be_degrees(5);
}

bool holds_encoded_data(std::string_view text) {
  constexpr std::size_t longer_than_a_digest = 130;
  std::size_t run = 0;
  bool has_digit = false;
  for (const char c : text) {
    if (c == '\n' || c == '\r') continue;
    const bool continues = is_letter(c) || is_digit(c) || c == '+' || c == '/';
    run = continues ? run + 1 : 0;
    has_digit = continues && (has_digit || is_digit(c));
    if (run > longer_than_a_digest && has_digit) return true;
  }
  return false;
}

}  // namespace gpuc
