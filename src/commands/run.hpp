#pragma once

#include "run/options.hpp"

namespace gpuc {

void run_kernel(const RunOptions& options, Job& job);

}  // namespace gpuc
