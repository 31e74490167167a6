#pragma once

#include "runtime/job.hpp"

namespace gpuc::serve {

/// Starts this program as a server in a session of its own, and returns once that is ready. Throws what it fails with.
void start_detached(double idle_seconds, Job& job);

}  // namespace gpuc::serve
