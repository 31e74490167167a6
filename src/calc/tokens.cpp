#include "calc/tokens.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "calc/expression.hpp"

namespace gpuc::calc {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_word(char c) { return is_digit(c) || c == '_' || ((c | ' ') >= 'a' && (c | ' ') <= 'z'); }
bool continues_character(char c) { return (c & 0xc0) == 0x80; }

// A number or a name, which may be dotted, as in np.log.
std::size_t word_length(std::string_view text) {
  const bool is_decimal = (is_digit(text[0]) || text[0] == '.') && !text.starts_with("0x");
  std::size_t end = 1;
  const auto is_exponent_sign = [&] {
    return is_decimal && (text[end] == '+' || text[end] == '-') && (text[end - 1] | ' ') == 'e';
  };
  while (end < text.size() && (is_word(text[end]) || text[end] == '.' || is_exponent_sign())) ++end;
  return end;
}

}  // namespace

bool is_name(std::string_view text) {
  return !text.empty() && !is_digit(text[0]) && std::ranges::all_of(text, is_word);
}

Tokens::Tokens(std::string_view text, std::string title) : text_(text), title_(std::move(title)) {
  if (text.size() > max_expression_length)
    fail_usage("{} is {} bytes long, and the limit is {}", title_, text.size(), max_expression_length);
  next_ = scan(0);
}

Token Tokens::take() { return std::exchange(next_, scan(next_.offset + next_.text.size())); }

bool Tokens::take_if(std::string_view text) {
  if (next_.text != text) return false;
  take();
  return true;
}

void Tokens::refuse(const Token& token, std::string_view why) const {
  const std::string_view before = text_.substr(0, token.offset);
  const auto column = 1 + std::ranges::count_if(before, [](char c) { return !continues_character(c); });
  fail_usage("{}, column {}: {}", title_, column, why);
}

void Tokens::expected(std::string_view what) const {
  refuse(next_, next_.type == Token::Type::End ? fmt::format("expected {}, but it ends", what)
                                               : fmt::format("expected {}, not '{}'", what, next_.text));
}

Token Tokens::scan(std::size_t offset) const {
  offset = std::min(text_.find_first_not_of(" \t\r\n", offset), text_.size());
  const std::string_view rest = text_.substr(offset);
  if (rest.empty()) return {Token::Type::End, rest, offset};
  if (is_word(rest[0]) || rest[0] == '.')
    return {is_digit(rest[0]) || rest[0] == '.' ? Token::Type::Number : Token::Type::Name,
            rest.substr(0, word_length(rest)), offset};
  constexpr std::array<std::string_view, 10> pairs{"**", "//", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||"};
  std::size_t length = std::ranges::count(pairs, rest.substr(0, 2)) > 0 ? 2 : 1;
  while (length < rest.size() && continues_character(rest[length])) ++length;
  return {Token::Type::Symbol, rest.substr(0, length), offset};
}

}  // namespace gpuc::calc
