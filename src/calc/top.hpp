#pragma once

#include "calc/cells.hpp"

namespace gpuc::calc {

struct TopEntry {
  std::size_t row;   ///< Among all the axes but the last, in row-major order.
  std::size_t rank;  ///< From 1.
  std::size_t index;
  long double value;
};

/// Gives `take` the `count` greatest values along the last axis, some rows at a time and in order. Of equal values,
/// the first ranks higher. Gaps and NaN are left out, so a row may have fewer. The result is never stored whole.
void find_top(const Processor& processor, const Formula& formula, std::size_t count, const Watcher& watcher,
              const std::function<void(std::span<const TopEntry>)>& take);

}  // namespace gpuc::calc
