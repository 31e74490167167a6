#pragma once

#include "calc/formula.hpp"
#include "commands/calc/open_files.hpp"

namespace gpuc::calc {

/// A request with its inputs open and its types decided.
struct Problem {
  std::vector<ArrayInput> inputs;  ///< Those that the expression uses, in the order in which they were given.
  Formula formula;
  ArrayInfo result;
  Marker marker;
};

Problem pose(const Request& request, OpenFiles& rasters, Job& job);

}  // namespace gpuc::calc
