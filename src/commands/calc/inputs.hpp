#pragma once

#include "calc/formula.hpp"
#include "commands/calc/open_files.hpp"

namespace gpuc::calc {

/// An input as the expression sees it: with its marker, its scale, the common grid, and the request's size.
struct NamedInput {
  ArrayName description() const;
  Operand operand() const;

  ArrayInput input;
  std::size_t position;  ///< As a Source's.
  bool is_stack = false;
};

struct Inputs {
  std::map<std::string, NamedInput> used;  ///< Those that the expression mentions.
  std::optional<ArrayInput> zones;
  Shape resampled = {};                      ///< The height and width that the rasters have, if the request has a size.
  std::optional<CellWindow> window;          ///< In the cells that the inputs now have.
  std::array<std::size_t, 2> repeats{1, 1};  ///< Of each cell of the result, across and down, to reach the size.
};

/// The inputs must not outlive the job.
Inputs open_inputs(const Request& request, OpenFiles& files, Job& job);

}  // namespace gpuc::calc
