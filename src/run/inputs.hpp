#pragma once

#include "run/pass.hpp"

namespace gpuc::kernel {

/// The arrays that were named.
struct OpenArrays {
  /// A picture that goes to an image of floats is read as it is shown. All else has its values as they are stored.
  OpenArrays(const RunOptions& options, std::span<const Pass> passes, Job& job);

  const AnnotatedArray& at(const std::string& path) const;

  std::vector<ArrayInput> inputs;  ///< In the order of the command line.
  std::vector<ArrayInput> expected;
};

}  // namespace gpuc::kernel
