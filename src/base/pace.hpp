#pragma once

#include <algorithm>
#include <cstddef>

#include "base/timing.hpp"

namespace gpuc {

/// Splits work of unknown cost into chunks, and adapts their size so that each takes about 50 ms. That keeps the work
/// cancellable, and far from the timeout at which a driver resets a GPU.
/// It remembers the size between calls. For one thread at a time.
class Pace {
 public:
  /// The size of the first chunk, and the most that any may have.
  Pace(std::size_t first, std::size_t most) : size_(std::clamp<std::size_t>(first, 1, most)), most_(most) {}

  /// Calls `work(begin, count)` for consecutive chunks of `total` items. Each call is timed, so it must finish its
  /// chunk before it returns.
  template <class Work>
  void cover(std::size_t total, const Work& work) {
    constexpr double aim_ms = 50;
    constexpr double most_growth = 4;
    for (std::size_t done = 0; done < total;) {
      const std::size_t count = std::min(size_, total - done);
      const Stopwatch watch;
      work(done, count);
      done += count;
      const double growth = std::min(aim_ms / watch.elapsed_ms(), most_growth);
      if (count == size_ || growth < 1)
        size_ = std::clamp<std::size_t>(static_cast<std::size_t>(static_cast<double>(count) * growth), 1, most_);
    }
  }

 private:
  std::size_t size_;
  std::size_t most_;
};

}  // namespace gpuc
