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

/// Without the np. that may stand before a function or a constant.
std::string_view without_module(std::string_view name);

/// A cursor over the tokens of one expression.
class Tokens {
 public:
  /// `title` is what messages call the text.
  Tokens(std::string_view text, std::string title);

  const Token& peek() const { return next_; }
  /// The one after that.
  Token peek_further() const { return scan(next_.offset + next_.text.size()); }
  /// Whether the next is the first on its line.
  bool starts_line() const;
  Token take();
  bool take_if(std::string_view text);

  /// Runs `work`, and puts the token's column before the message of any error.
  template <class Work>
  auto at(const Token& token, const Work& work) const {
    try {
      return work();
    } catch (const Error& error) {
      throw Error(error.kind(), fmt::format("{}: {}", place_of(token), error.what()));
    }
  }

  /// Throws a usage error that points at the token.
  [[noreturn]] void refuse(const Token& token, std::string_view why) const;
  [[noreturn]] void expected(std::string_view what) const;

 private:
  std::string place_of(const Token& token) const;
  Token scan(std::size_t offset) const;

  std::string_view text_;
  std::string title_;
  Token next_;
};

}  // namespace gpuc::calc
