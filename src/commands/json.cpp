#include "commands/json.hpp"

#include <fmt/core.h>

#include "base/encoding.hpp"

namespace gpuc {

std::string json_line(const Json& value) {
  const std::string dumped = value.dump(-1, ' ', false, Json::error_handler_t::replace);
  std::string line;
  for (std::string_view rest = dumped; !rest.empty();) {
    const auto [code, length] = first_character(rest);
    if (code && is_control(*code)) {
      line += fmt::format("\\u{:04x}", *code);
    } else {
      line += rest.substr(0, length);
    }
    rest.remove_prefix(length);
  }
  return line + '\n';
}

}  // namespace gpuc
