#pragma once

#include "calc/formula.hpp"
#include "formats/colour_map.hpp"

// The endings that give something for each cell.

namespace gpuc::calc {

/// Values of the formula's type, with `nodata` where there are none, or else NaN. If it `rounds`, they are whole, and
/// those that are not finite have no data either.
Ending storing(const Formula& formula, std::optional<double> nodata, bool rounds);

/// 8-bit RGBA, which is transparent where there is no data or NaN. The range may run backwards.
Ending painting(const Context& gpu, const ColourMap& map, std::array<double, 2> range);

struct Verification {
  std::size_t checked = 0;
  double max_error = 0;  ///< Relative to the largest value on the way to each result.
  double tolerance = 0;
};

/// Compares a sample of the cells with the CPU twin.
Verification verify(const Context& gpu, const Formula& formula);

}  // namespace gpuc::calc
