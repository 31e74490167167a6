#include "calc/parse/tokens.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "calc/expression.hpp"

namespace gpuc::calc {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_word(char c) { return is_digit(c) || c == '_' || ((c | ' ') >= 'a' && (c | ' ') <= 'z'); }
bool continues_character(char c) { return (c & 0xc0) == 0x80; }

bool starts_number(std::string_view text) {
  return is_digit(text[0]) || (text[0] == '.' && text.size() > 1 && is_digit(text[1]));
}

std::size_t number_length(std::string_view text) {
  std::size_t end = 1;
  const auto is_exponent_sign = [&] {
    return !text.starts_with("0x") && (text[end] == '+' || text[end] == '-') && (text[end - 1] | ' ') == 'e';
  };
  while (end < text.size() && (is_word(text[end]) || text[end] == '.' || is_exponent_sign())) ++end;
  return end;
}

// It may start with a module, as np.log does.
std::size_t name_length(std::string_view text) {
  const std::string_view name = without_module(text);
  return text.size() - name.size() + narrow<std::size_t>(std::ranges::find_if_not(name, is_word) - name.begin());
}

}  // namespace

std::string_view without_module(std::string_view name) {
  for (const std::string_view module : {"np.", "numpy.", "math."}) {
    if (name.starts_with(module)) return name.substr(module.size());
  }
  return name;
}

bool is_name(std::string_view text) {
  return !text.empty() && !is_digit(text[0]) && std::ranges::all_of(text, is_word);
}

Tokens::Tokens(std::string_view text, std::string title) : text_(text), title_(std::move(title)) {
  if (text.size() > max_expression_length)
    fail_usage("{} is {} bytes long, and the limit is {}", title_, text.size(), max_expression_length);
  next_ = scan(0);
}

Token Tokens::take() { return std::exchange(next_, peek_further()); }

bool Tokens::starts_line() const {
  const std::string_view before = text_.substr(0, next_.offset);
  return before.substr(0, before.find_last_not_of(" \t") + 1).ends_with('\n');
}

bool Tokens::take_if(std::string_view text) {
  if (next_.text != text) return false;
  take();
  return true;
}

std::string Tokens::place_of(const Token& token) const {
  const std::string_view before = text_.substr(0, token.offset);
  const auto column = 1 + std::ranges::count_if(before, [](char c) { return !continues_character(c); });
  return fmt::format("{}, column {}", title_, column);
}

void Tokens::refuse(const Token& token, std::string_view why) const { fail_usage("{}: {}", place_of(token), why); }

void Tokens::expected(std::string_view what) const {
  refuse(next_, next_.type == Token::Type::End ? fmt::format("expected {}, but it ends", what)
                                               : fmt::format("expected {}, not '{}'", what, next_.text));
}

Token Tokens::scan(std::size_t offset) const {
  offset = std::min(text_.find_first_not_of(" \t\r\n", offset), text_.size());
  const std::string_view rest = text_.substr(offset);
  if (rest.empty()) return {Token::Type::End, rest, offset};
  if (starts_number(rest)) return {Token::Type::Number, rest.substr(0, number_length(rest)), offset};
  if (is_word(rest[0])) return {Token::Type::Name, rest.substr(0, name_length(rest)), offset};
  if (rest.starts_with("...")) return {Token::Type::Symbol, rest.substr(0, 3), offset};
  constexpr std::array<std::string_view, 10> pairs{"**", "//", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||"};
  std::size_t length = std::ranges::count(pairs, rest.substr(0, 2)) > 0 ? 2 : 1;
  while (length < rest.size() && continues_character(rest[length])) ++length;
  return {Token::Type::Symbol, rest.substr(0, length), offset};
}

}  // namespace gpuc::calc
