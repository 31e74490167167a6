#include "base/text.hpp"

#include <array>
#include <charconv>
#include <cmath>

#include <fmt/core.h>

#include "base/bytes.hpp"
#include "base/encoding.hpp"
#include "base/fail.hpp"

namespace gpuc {
namespace {

template <class T>
std::optional<T> parse_whole(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  T value{};
  const auto result = std::from_chars(text.begin(), text.end(), value);
  if (result.ec != std::errc() || result.ptr != text.end()) return std::nullopt;
  return value;
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return result;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const std::size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.push_back(text);
  return parts;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string result;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (i > 0) result += separator;
    result += parts[i];
  }
  return result;
}

std::string extension_of(std::string_view path) {
  const std::size_t mark = path.find_last_of("./");
  if (mark == std::string_view::npos || path[mark] == '/') return {};
  return lower_case(path.substr(mark + 1));
}

std::string printable(std::string_view text) {
  std::string result;
  for (const auto& [code, bytes] : characters_of(text)) {
    if (code && !is_control(*code)) {
      result += bytes;
    } else {
      for (const std::uint8_t byte : bytes_of(bytes)) result += fmt::format("\\x{:02x}", byte);
    }
  }
  return result;
}

std::optional<double> parse_number(std::string_view text) { return parse_whole<double>(text); }

std::optional<std::uint64_t> parse_count(std::string_view text) { return parse_whole<std::uint64_t>(text); }

std::optional<std::vector<std::size_t>> parse_counts(std::string_view text, char separator) {
  std::vector<std::size_t> counts;
  for (const std::string_view field : split(text, separator)) {
    const std::optional<std::uint64_t> count = parse_count(field);
    if (!count) return std::nullopt;
    counts.push_back(*count);
  }
  return counts;
}

std::array<std::size_t, 4> parse_rectangle(std::string_view text) {
  const std::size_t plus = text.find('+');
  const auto size = parse_counts(lower_case(text.substr(0, plus)), 'x');
  const auto corner = parse_counts(plus == std::string_view::npos ? "0+0" : text.substr(plus + 1), '+');
  if (!size || !corner || size->size() != 2 || corner->size() != 2 || size->front() == 0 || size->back() == 0)
    fail_usage("expected WxH+X+Y, such as 640x480+10+20, not '{}'", text);
  return {size->front(), size->back(), corner->front(), corner->back()};
}

std::optional<std::size_t> parse_size(std::string_view text) {
  std::string digits = lower_case(text);
  if (digits.ends_with("ib")) digits.resize(digits.size() - 2);
  if (digits.ends_with('b')) digits.pop_back();
  if (digits.empty()) return std::nullopt;
  int shift = 0;
  if (const std::size_t unit = std::string_view("kmgt").find(digits.back()); unit != std::string_view::npos) {
    shift = 10 * static_cast<int>(unit + 1);
    digits.pop_back();
  }
  const double size = std::ldexp(parse_number(trim(digits)).value_or(0), shift);
  if (size >= 1 && size < 0x1p63) return static_cast<std::size_t>(size);
  return std::nullopt;
}

std::string format_size(std::size_t bytes) {
  constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  auto value = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; value >= 1024; ++unit) value /= 1024;
  return fmt::format("{} {}", std::round(value * 10) / 10, units.at(unit));
}

}  // namespace gpuc
