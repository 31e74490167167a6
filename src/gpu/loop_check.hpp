#pragma once

#include "gpu/context.hpp"

namespace gpuc {

/// Notices when the driver has cut a kernel's loops short, as some versions of lavapipe do after max_loop_iterations
/// iterations in one invocation. From then on every loop runs once, so a loop of two after the kernel's `main` tells.
class LoopCheck {
 public:
  /// Adds that loop to a kernel if it has loops that this device might cut, and says whether it did. The kernel then
  /// has one more buffer, the last.
  static bool add_if_needed(ShaderSource& source, const Reflection& reflection, const DeviceInfo& device) {
    return source.has_final_loop = device.may_cut_loops && reflection.has_loops;
  }

  explicit LoopCheck(const Context& gpu);

  /// To bind there.
  const Tensor& tensor() const { return words_; }

  /// Waits for the work so far, and throws if any of it was cut short.
  void require_whole_loops() const;

 private:
  Tensor words_;
};

}  // namespace gpuc
