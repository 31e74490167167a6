#pragma once

#include <algorithm>
#include <cctype>
#include <string>

// For code that scans or writes the text of GLSL or HLSL.

namespace gpuc {

/// Whether it can be part of a name, a keyword or a number.
inline bool is_word_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

/// A file's name as it can stand between the quotes of a #line directive, where nothing is escaped.
inline std::string line_label_of(std::string name) {
  std::ranges::replace_if(name, [](char c) { return c == '"' || c == '\\' || c == '\n' || c == '\r'; }, '?');
  return name;
}

}  // namespace gpuc
