#pragma once

#include <string>
#include <string_view>

#include "base/fail.hpp"

namespace gpuc::calc {

struct Token {
  enum class Type { Number, Name, Symbol, End };

  Type type = Type::End;
  std::string_view text;
  std::size_t offset = 0;
};

/// A cursor over the tokens of one expression.
class Tokens {
 public:
  /// `title` is what messages call the text.
  Tokens(std::string_view text, std::string title);

  const Token& peek() const { return next_; }
  Token take();
  bool take_if(std::string_view text);

  /// Throws a usage error that points at the token.
  [[noreturn]] void refuse(const Token& token, std::string_view why) const;
  [[noreturn]] void expected(std::string_view what) const;

 private:
  Token scan(std::size_t offset) const;

  std::string_view text_;
  std::string title_;
  Token next_;
};

}  // namespace gpuc::calc
