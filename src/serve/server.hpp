#pragma once

#include "serve/executor.hpp"

namespace gpuc::serve {

/// Serves until it is told to stop, the job is cancelled, or it has been idle for that long, unless that is 0.
void serve(double idle_seconds, const CommandParser& parse_command, Job& job);

}  // namespace gpuc::serve
