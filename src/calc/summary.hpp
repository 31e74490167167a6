#pragma once

#include "base/limits.hpp"
#include "calc/formula.hpp"

// Summaries of the cells that have data and are finite. The values never leave the device.

namespace gpuc::calc {

struct Statistics {
  std::size_t count = 0;
  double min = 0;
  double max = 0;
  double sum = 0;
  double mean = 0;
  double deviation = 0;  ///< Over `count`, as NumPy's std.
};

Ending summarising(const Context& gpu);
Statistics summarise(const Context& gpu, const Formula& formula, const Watcher& watcher);

struct Histogram {
  std::vector<double> edges;
  std::vector<std::size_t> counts;
};

/// As NumPy's: equal bins, and values outside the range are left out.
Histogram histogram(const Context& gpu, const Formula& formula, std::size_t bins, std::array<double, 2> range,
                    const Watcher& watcher);

}  // namespace gpuc::calc
