#pragma once

#include "base/timing.hpp"
#include "gpu/batch.hpp"

namespace gpuc {

/// Calls `once`, which gives a time, up to 41 times or for two seconds. Hardware should first be kept busy, to raise
/// its clocks.
template <class Once>
double median_ms(const Once& once, bool warms_up) {
  once();
  if (warms_up) warm_up(once);
  std::vector<double> samples{once()};
  for (const Stopwatch watch; samples.size() < 41 && watch.elapsed_ms() < 2000;) samples.push_back(once());
  return median(samples);
}

}  // namespace gpuc
