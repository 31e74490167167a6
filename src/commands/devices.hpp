#pragma once

#include "runtime/job.hpp"

namespace gpuc {

struct DevicesOptions {
  bool bench = false;
};

void run_devices(const DevicesOptions& options, Job& job);

}  // namespace gpuc
