#pragma once

#include "base/limits.hpp"
#include "commands/calc/request.hpp"
#include "runtime/json.hpp"

namespace gpuc::calc {

/// The text of the next request, as soon as it has come; nothing at the end. A request may span lines. One that is
/// malformed ends with its line if it can, so that the next is still found.
std::optional<std::string> next_request(Input& input);

/// Throws if it is not a JSON object.
Json parse_request(const std::string& text);

/// `request` with what the JSON says in place of its own. Throws, naming the key.
Request request_from(const Json& json, Request request);

}  // namespace gpuc::calc
