#pragma once

#include "runtime/json.hpp"

namespace gpuc::info {

/// What a line of `info --json` says, as a line for a person.
std::string sentence_for(const Json& facts);

}  // namespace gpuc::info
