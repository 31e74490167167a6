#pragma once

#include "io/invocation.hpp"

namespace gpuc {

/// Forks, so that a crash becomes an error. The child gets nothing back, and does the work. The parent passes signals
/// on to it, stops when it stops, and gets the exit status to end with. Call it before any thread starts.
std::optional<int> supervise(const Invocation& call);

}  // namespace gpuc
