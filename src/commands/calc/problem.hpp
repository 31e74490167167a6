#pragma once

#include "calc/formula.hpp"
#include "commands/calc/open_files.hpp"

namespace gpuc::calc {

/// A request with its inputs open and its types decided.
struct Problem {
  /// Those of the result's finite values, in that order.
  Formula formula_of_percentiles(const std::vector<double>& percents) const;

  Expression expression;
  std::optional<DType> requested_dtype;
  std::vector<Operand> operands = {};
  /// Those that the expression uses, in the order in which they were given, and then the zones.
  std::vector<ArrayInput> inputs = {};
  Formula formula = {};
  ArrayInfo result = {};
  std::size_t leading_axes = 0;  ///< Before the rows and columns that the result's georeferencing is for.
  Marker marker = {};
  std::optional<AnnotatedArray> zones = {};  ///< In the result's shape.
};

/// Opens the inputs, parses the expression and gives it types. The result must not outlive the job.
Problem open_problem(const Request& request, OpenFiles& files, Job& job);

}  // namespace gpuc::calc
