#pragma once

#include "commands/calc/open_rasters.hpp"
#include "commands/json.hpp"

namespace gpuc::calc {

/// Does what the request asks, and gives the report. With no output named, nothing is written.
Json answer(const Request& request, OpenRasters& rasters, Job& job);

}  // namespace gpuc::calc
