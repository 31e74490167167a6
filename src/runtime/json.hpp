#pragma once

#include <optional>
#include <string>

#include <nlohmann/json.hpp>

namespace gpuc {

using Json = nlohmann::ordered_json;

template <class Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

/// One line that is safe for a terminal. Bytes that are not UTF-8, as in some file names, become U+FFFD.
std::string json_line(const Json& value);

}  // namespace gpuc
