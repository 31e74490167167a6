#pragma once

#include <algorithm>
#include <chrono>
#include <vector>

namespace gpuc {

/// Measures the time since it was constructed.
class Stopwatch {
 public:
  double elapsed_ms() const { return std::chrono::duration<double, std::milli>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

/// Repeats `work` for long enough that an idle GPU has raised its clocks, which can be four times lower at rest.
template <class Work>
void warm_up(const Work& work) {
  constexpr double ramp_ms = 1000;
  for (const Stopwatch watch; watch.elapsed_ms() < ramp_ms;) work();
}

/// `samples` must not be empty.
inline double median(std::vector<double> samples) {
  std::ranges::sort(samples);
  return (samples[(samples.size() - 1) / 2] + samples[samples.size() / 2]) / 2;
}

}  // namespace gpuc
