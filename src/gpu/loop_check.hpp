#pragma once

#include "gpu/context.hpp"

namespace gpuc {

/// Notices when the driver has cut a kernel's loops short, as some versions of lavapipe do after max_loop_trips
/// iterations in one invocation. From then on every loop runs once, so a loop of two after the kernel's `main` tells.
class LoopCheck {
 public:
  /// The kernel with that loop added. It has one more buffer, the last, at `binding`.
  static ShaderSource added_to(ShaderSource source, std::uint32_t binding);
  /// What compiling that needs besides.
  static Define define() { return {"main", "gpuc_checked_main"}; }

  explicit LoopCheck(const Context& gpu);

  /// To bind there.
  const Tensor& tensor() const { return words_; }

  /// Waits for the work so far, and throws if any of it was cut short.
  void require_whole_loops() const;

 private:
  Tensor words_;
};

}  // namespace gpuc
