#pragma once

#include <cstddef>

namespace gpuc::test {

/// Injects a driver fault for as long as it lives. It sits between the GPU layer and Vulkan, so it reaches
/// Sandbox::run() but not Sandbox::shell().
class Fault {
 public:
  enum class Kind {
    LostDevice,        ///< Submissions fail.
    LostWhileWaiting,  ///< Waits end, and then fail.
    NoDeviceMemory,    ///< Allocations fail.
    NoBarriers,        ///< Barriers are dropped.
  };

  /// The first `successes` calls of that kind still work.
  explicit Fault(Kind kind, std::size_t successes = 0);
  Fault(const Fault&) = delete;
  Fault& operator=(const Fault&) = delete;
  ~Fault();
};

/// How many threads of this process have ever submitted work to a device, or waited for it.
std::size_t threads_seen_by_driver();

}  // namespace gpuc::test
