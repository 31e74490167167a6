#include "io/text/number.hpp"

#include <array>
#include <charconv>
#include <cmath>

#include <fmt/format.h>

#include "base/text.hpp"

namespace gpuc::text {
namespace {

constexpr std::string_view digits = "0123456789";

template <class Number>
std::errc parse_whole(std::string_view text, Number& number) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return end == text.end() ? error : std::errc::invalid_argument;
}

// Moves the digits before the decimal mark to `plain`. Marks between them go only if they part thousands properly.
void take_whole_part(std::string_view& text, std::string_view group_marks, std::string& plain) {
  const auto leading_digits = [](std::string_view from) { return from.substr(0, from.find_first_not_of(digits)); };
  const std::string_view first = leading_digits(text);
  plain += first;
  text.remove_prefix(first.size());
  if (first.empty() || first.size() > 3 || first.front() == '0') return;
  std::string grouped;
  std::string_view rest = text;
  while (!rest.empty() && group_marks.find(rest.front()) != std::string_view::npos &&
         leading_digits(rest.substr(1)).size() == 3) {
    grouped += rest.substr(1, 3);
    rest.remove_prefix(4);
  }
  // Nobody groups the digits before an exponent.
  if (rest.find_first_of("eEdD") != std::string_view::npos) return;
  plain += grouped;
  text = rest;
}

// The same number in the notation of from_chars; or if it is none, something that from_chars refuses.
std::string in_plain_notation(const Cell& cell, Notation notation) {
  constexpr std::string_view minus_sign = "\u2212";
  std::string_view text = cell.text;
  std::string plain;
  if (text.starts_with('-') || text.starts_with(minus_sign)) {
    plain = "-";
    text.remove_prefix(text.starts_with('-') ? 1 : minus_sign.size());
  } else if (text.starts_with('+') && !text.starts_with("+-")) {
    text.remove_prefix(1);
  }
  const char other_mark = notation.decimal_mark == '.' ? ',' : '.';
  const std::array group_marks{other_mark, '\'', notation.spaces_group || cell.quoted ? ' ' : '\''};
  take_whole_part(text, {group_marks.data(), group_marks.size()}, plain);
  for (const char letter : text) {
    if (letter == other_mark) return {};
    if (letter == notation.decimal_mark) {
      plain += '.';
    } else {
      plain += letter == 'D' || letter == 'd' ? 'e' : letter;
    }
  }
  return plain;
}

}  // namespace

bool parse_cell(const Cell& cell, Notation notation, double& number) {
  if (notation.decimal_mark == '.' && parse_whole(cell.text, number) == std::errc()) return true;
  const std::string plain = in_plain_notation(cell, notation);
  const std::errc error = parse_whole(plain, number);
  if (error != std::errc::result_out_of_range) return error == std::errc();
  number = plain.starts_with('-') ? -0.0 : 0.0;
  return plain.find('-', 1) != std::string::npos;  // What is too small rounds to zero.
}

bool parse_cell(const Cell& cell, Notation notation, std::int64_t& number) {
  if (parse_whole(cell.text, number) == std::errc()) return true;
  if (parse_whole(in_plain_notation(cell, notation), number) == std::errc()) return true;
  // Written as a float, it is only certain below 2^53.
  double real = 0;
  if (!parse_cell(cell, notation, real) || real != std::trunc(real) || std::abs(real) >= 0x1p53) return false;
  number = static_cast<std::int64_t>(real);
  return true;
}

bool parse_cell(const Cell& cell, Notation notation, std::uint64_t& number) {
  if (parse_whole(in_plain_notation(cell, notation), number) == std::errc()) return true;
  std::int64_t small = 0;
  if (!parse_cell(cell, notation, small) || small < 0) return false;
  number = static_cast<std::uint64_t>(small);
  return true;
}

bool is_rounded_integer(const Cell& cell, Notation notation, double number) {
  if (std::abs(number) < 0x1p53) return false;
  const std::string plain = in_plain_notation(cell, notation);
  return plain.find_first_not_of(digits, 1) == std::string::npos && plain != fmt::format("{:.0f}", number);
}

bool stands_for_missing(const Cell& cell) {
  constexpr std::array<std::string_view, 9> spellings{"", "na", "n/a", "#n/a", "<na>", "null", "none", "-", "?"};
  return std::ranges::count(spellings, lower_case(cell.text)) > 0;
}

bool is_number(const Cell& cell, bool spaces_group) {
  double number = 0;
  return parse_cell(cell, {'.', spaces_group}, number) || parse_cell(cell, {',', spaces_group}, number);
}

std::optional<char> implied_mark(const Cell& cell, bool spaces_group) {
  if (cell.text.find_first_of(".,") == std::string_view::npos) return std::nullopt;
  double number = 0;
  const bool point = parse_cell(cell, {'.', spaces_group}, number);
  const bool comma = parse_cell(cell, {',', spaces_group}, number);
  if (point == comma) return std::nullopt;
  return point ? '.' : ',';
}

}  // namespace gpuc::text
