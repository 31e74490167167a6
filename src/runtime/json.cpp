#include "runtime/json.hpp"

#include <fmt/core.h>

#include "base/encoding.hpp"

namespace gpuc {

std::string json_line(const Json& value) {
  const std::string dumped = value.dump(-1, ' ', false, Json::error_handler_t::replace);
  std::string line;
  for (const auto& [code, bytes] : characters_of(dumped)) {
    if (code && is_control(*code)) {
      line += fmt::format("\\u{:04x}", *code);
    } else {
      line += bytes;
    }
  }
  return line + '\n';
}

}  // namespace gpuc
