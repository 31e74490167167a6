#pragma once

#include "calc/execute/backend.hpp"

namespace gpuc::calc {

struct Verification {
  std::size_t checked = 0;
  double max_error = 0;  ///< Relative to the largest value on the way to each result.
  double tolerance = 0;
};

/// Compares a sample of each kernel's cells with the CPU's. The CPU starts from what the device gave that kernel, so
/// that a last digit in one cannot change which cell the next one picks.
Verification verify(const Context& gpu, const Formula& formula, const Watcher& watcher);

}  // namespace gpuc::calc
