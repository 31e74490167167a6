#pragma once

#include "commands/calc/open_files.hpp"
#include "runtime/json.hpp"

namespace gpuc::calc {

/// Does what the request asks, and gives the report. With no output named, nothing is written.
Json answer(const Request& request, OpenFiles& files, Job& job);

}  // namespace gpuc::calc
