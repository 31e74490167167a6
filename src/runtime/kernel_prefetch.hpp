#pragma once

#include <thread>

#include "runtime/job.hpp"

namespace gpuc {

/// Compiles kernels that a job will soon want, side by side and in the background. Their GLSL is compiled while the
/// device opens. Errors are left for whoever compiles them next. Destroying it waits for them.
class KernelPrefetch {
 public:
  /// The job must have been placed.
  KernelPrefetch(Job& job, std::vector<KernelRequest> requests);

 private:
  std::vector<std::jthread> threads_;
};

}  // namespace gpuc
