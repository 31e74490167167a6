#pragma once

#include "calc/formula.hpp"
#include "commands/calc/open_rasters.hpp"

namespace gpuc::calc {

/// A request with its inputs open and its types decided.
struct Problem {
  Formula formula;
  RasterInfo result;
  bool has_deep_input = false;  ///< A picture of the result should have 16 bits.
};

Problem pose(const Request& request, OpenRasters& rasters, Job& job);

}  // namespace gpuc::calc
