#pragma once

#include "calc/cells.hpp"
#include "io/colour_map.hpp"

// Statistics, histograms and pictures of the cells that have data and are finite. The values stay on the device, unless
// they are integers that its floats would round.

namespace gpuc::calc {

struct Statistics {
  std::size_t count = 0;
  long double min = 0;
  long double max = 0;
  long double sum = 0;
  double mean = 0;
  double deviation = 0;  ///< Over `count`, as NumPy's std.
};

/// The formula with a result that the device can summarise, if it has one.
std::optional<Formula> with_float_result(const Processor& processor, const Formula& formula);

/// The values are multiplied by `scale` first.
Epilogue summarising(const Context& gpu, double scale = 1);
Statistics summarise(const Processor& processor, const Formula& formula, const Watcher& watcher);

/// For each whole number in `zones`, which has the result's shape. Its gaps and NaNs are in no zone.
std::map<Integer, Statistics> summarise_zones(const Processor& processor, const Formula& formula,
                                              const AnnotatedArray& zones, const Watcher& watcher);

struct Histogram {
  std::vector<double> edges;
  std::vector<std::size_t> counts;
};

/// As NumPy's: equal bins, and values outside the range are left out.
Histogram histogram(const Processor& processor, const Formula& formula, std::size_t bins, std::array<double, 2> range,
                    const Watcher& watcher);

/// Gives `take` 8-bit RGBA, in order, which is transparent where there is no data or NaN. The range may run backwards.
void paint(const Processor& processor, const Formula& formula, const ColourMap& map, std::array<double, 2> range,
           const Watcher& watcher, const std::function<void(ByteView)>& take);

}  // namespace gpuc::calc
