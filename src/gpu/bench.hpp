#pragma once

#include "base/timing.hpp"
#include "gpu/batch.hpp"

namespace gpuc {

/// The median of the times that `once` returns. It takes up to 41 samples, and stops after two seconds.
/// With `warms_up`, it first keeps the device busy, so that a GPU raises its clocks.
template <class Once>
double median_ms(const Once& once, bool warms_up) {
  once();
  if (warms_up) warm_up(once);
  std::vector<double> samples{once()};
  for (const Stopwatch watch; samples.size() < 41 && watch.elapsed_ms() < 2000;) samples.push_back(once());
  return median(samples);
}

}  // namespace gpuc
