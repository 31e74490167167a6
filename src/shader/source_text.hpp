#pragma once

#include <algorithm>
#include <cctype>
#include <string>
#include <string_view>
#include <vector>

// For code that scans or writes the text of GLSL or HLSL.

namespace gpuc {

/// Whether it can be part of a name, a keyword or a number.
inline bool is_word_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

/// The names, keywords and numbers of `text`, in order. They point into it.
inline std::vector<std::string_view> words_in(std::string_view text) {
  std::vector<std::string_view> words;
  auto start = std::ranges::find_if(text, is_word_character);
  while (start != text.end()) {
    const auto end = std::find_if_not(start, text.end(), is_word_character);
    words.emplace_back(start, end);
    start = std::find_if(end, text.end(), is_word_character);
  }
  return words;
}

/// A file's name as it can stand between the quotes of a #line directive, where nothing is escaped.
inline std::string line_label_of(std::string name) {
  std::ranges::replace_if(name, [](char c) { return c == '"' || c == '\\' || c == '\n' || c == '\r'; }, '?');
  return name;
}

}  // namespace gpuc
