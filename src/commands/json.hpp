#pragma once

#include <string>

#include <nlohmann/json.hpp>

namespace gpuc {

using Json = nlohmann::ordered_json;

/// One line. Bytes that are not UTF-8, as in some file names, become U+FFFD.
inline std::string json_line(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace gpuc
