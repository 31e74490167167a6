#pragma once

#include <cstddef>

namespace gpuc::test {

/// Makes the driver seem to misbehave while this lives. It sits between the GPU layer and Vulkan, so it reaches
/// Sandbox::run() but not Sandbox::shell().
class Fault {
 public:
  enum class Kind {
    LostDevice,        ///< Submissions fail.
    LostWhileWaiting,  ///< Waits end, and then fail.
    NoDeviceMemory,    ///< Allocations fail.
    NoBarriers,        ///< Barriers are dropped.
  };

  /// The first `spared` calls still work.
  explicit Fault(Kind kind, std::size_t spared = 0);
  Fault(const Fault&) = delete;
  Fault& operator=(const Fault&) = delete;
  ~Fault();
};

}  // namespace gpuc::test
