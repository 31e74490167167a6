#pragma once

#include <string_view>

namespace gpuc {

/// Whether JSON has more than so many levels of brackets. The library's parser could tell through a callback, but that
/// takes quadratic time on a long list or a large object.
inline bool is_nested_deeper(std::string_view json, std::size_t most) {
  std::size_t depth = 0;
  bool is_in_string = false;
  for (std::size_t at = 0; at < json.size(); ++at) {
    const char c = json[at];
    if (c == '\\') ++at;
    if (c == '"') is_in_string = !is_in_string;
    if (is_in_string) continue;
    if ((c == ']' || c == '}') && depth > 0) --depth;
    if ((c == '[' || c == '{') && ++depth > most) return true;
  }
  return false;
}

}  // namespace gpuc
