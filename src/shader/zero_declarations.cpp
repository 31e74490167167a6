#include "shader/zero_declarations.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <vector>

#include <fmt/format.h>

#include "shader/source_text.hpp"

namespace gpuc {
namespace {

// Words and single characters, without the directives. An empty token marks the end.
std::vector<std::string_view> glsl_tokens(std::string_view text) {
  std::vector<std::string_view> tokens;
  while (!text.empty()) {
    std::size_t length = 1;
    if (text[0] == '#') length = std::min(text.find('\n'), text.size());
    while (is_word_character(text[0]) && length < text.size() && is_word_character(text[length])) ++length;
    if (text[0] != '#' && std::isspace(static_cast<unsigned char>(text[0])) == 0)
      tokens.push_back(text.substr(0, length));
    text.remove_prefix(length);
  }
  tokens.push_back(text);
  return tokens;
}

class DeclarationRewriter {
 public:
  explicit DeclarationRewriter(std::string_view text) : rest_(text), tokens_(glsl_tokens(text)) {}

  std::string run() {
    int depth = 0;
    bool has_loop = false;  // So far in this function.
    for (std::size_t at = 1; at + 2 < tokens_.size(); ++at) {
      const std::string_view token = tokens_[at];
      if (token == "{") ++depth;
      if (token == "}" && --depth == 0) has_loop = false;
      has_loop |= token == "for" || token == "while" || token == "do";
      if (token == "struct" || (token == "(" && tokens_[at - 1] != "for")) {
        at = closing(token == "struct" ? find(at, "{") : at);
      } else if (has_loop && starts_declarators(at)) {
        at = rewrite_declarators(at);
      }
    }
    return result_.append(rest_);
  }

 private:
  bool is_end(std::size_t at) const { return at + 1 >= tokens_.size(); }

  std::size_t find(std::size_t at, std::string_view token) const {
    while (!is_end(at) && tokens_[at] != token) ++at;
    return at;
  }

  // The token that closes the bracket at `at`. If that is no bracket, `at` itself.
  std::size_t closing(std::size_t at) const {
    for (int depth = 0; !is_end(at); ++at) {
      if (tokens_[at].find_first_of("([{") == 0) ++depth;
      if (tokens_[at].find_first_of(")]}") == 0) --depth;
      if (depth <= 0) break;
    }
    return at;
  }

  // In a function, a name follows another word only after a keyword, a qualifier or its type.
  bool starts_declarators(std::size_t at) const {
    constexpr std::array no_types{"return", "else", "do", "case", "const", "precise", "lowp", "mediump", "highp"};
    const std::string_view type = tokens_[at - 1];
    const bool follows_type = type == "]" || (is_word_character(type[0]) && std::ranges::count(no_types, type) == 0);
    const bool follows_attribute = type == "]" && at > 1 && tokens_[at - 2] == "]";
    return follows_type && !follows_attribute && is_word_character(tokens_[at][0]) &&
           tokens_[at + 1].find_first_of(",;=[") == 0;
  }

  // Gives the semicolon that ends them.
  std::size_t rewrite_declarators(std::size_t at) {
    for (; !is_end(at); ++at) {
      const std::size_t name = at;
      bool has_value = false;
      for (; !is_end(at) && tokens_[at] != "," && tokens_[at] != ";"; at = closing(at) + 1)
        has_value |= tokens_[at] == "=";
      if (is_end(at)) break;
      const bool has_name = at > name;  // A stray comma is left for the compiler to report.
      if (has_name && !has_value) initialise(tokens_[name], tokens_[at]);
      if (tokens_[at] == ";") break;
    }
    return at;
  }

  // `end` is the token after the name and any array sizes.
  void initialise(std::string_view name, std::string_view end) {
    const std::string_view sizes(name.end(), end.begin());
    result_.append(rest_.begin(), name.begin());
    result_ += fmt::format("gpuc_zero_{0}{2}, {1}{2} = gpuc_zero_{0}", count_++, name, sizes);
    rest_ = {end.begin(), rest_.end()};
  }

  std::string_view rest_;  // What is not yet in the result.
  std::vector<std::string_view> tokens_;
  std::string result_;
  std::size_t count_ = 0;
};

}  // namespace

std::string with_declarations_initialised(std::string_view glsl) { return DeclarationRewriter(glsl).run(); }

}  // namespace gpuc
