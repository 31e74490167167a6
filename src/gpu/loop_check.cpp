#include "gpu/loop_check.hpp"

#include "base/fail.hpp"

namespace gpuc {

LoopCheck::LoopCheck(const Context& gpu) : words_(gpu.upload(std::array<std::uint32_t, 2>{2, 0})) {}

void LoopCheck::require_whole_loops() const {
  if (words_.download<std::uint32_t>()[1] == 0) return;
  fail(
      "this driver ended an invocation's loops after {} iterations, so the result would be wrong; spread the work "
      "over more invocations, or use a GPU or a newer Mesa",
      max_loop_iterations);
}

}  // namespace gpuc
