#pragma once

#include "gpu/context.hpp"

namespace gpuc {

/// Detects that the driver has cut a kernel's loops short. Some versions of lavapipe do so after max_loop_iterations
/// iterations in one invocation, and from then on run every loop only once. So a loop of two iterations is added
/// after the kernel's `main`, and it sets a flag if it runs only once. This object owns the buffer with that flag.
class LoopCheck {
 public:
  /// Adds that loop to a kernel if it has loops that this device might cut, and says whether it did. The kernel then
  /// has one more buffer, the last.
  static bool add_if_needed(ShaderSource& source, const Reflection& reflection, const DeviceInfo& device) {
    source.has_final_loop = device.may_cut_loops && reflection.has_loops;
    return source.has_final_loop;
  }

  explicit LoopCheck(const Context& gpu);

  /// Bind it as the kernel's last buffer.
  const Tensor& tensor() const { return words_; }

  /// Waits for the work so far, and throws if any of it was cut short.
  void require_whole_loops() const;

 private:
  Tensor words_;
};

}  // namespace gpuc
