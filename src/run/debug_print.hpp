#pragma once

#include <string>
#include <vector>

#include "run/pass.hpp"

namespace gpuc::kernel {

/// Makes debugPrintfEXT work with no validation layer, by rewriting each call to append to one more buffer, the last.
class DebugPrinter {
 public:
  /// Nothing if the kernel prints nothing. Throws a usage error if it does, and is not GLSL.
  static std::optional<DebugPrinter> for_pass(const Pass& pass);

  const ShaderSource& source() const { return source_; }

  /// An empty log.
  static Tensor make_log(const Context& gpu);

  /// The messages in order of invocation, each after `prefix` and its id, and a last line if some did not fit.
  std::string messages(const Tensor& log, const std::string& prefix) const;

 private:
  DebugPrinter(const ShaderSource& source, const std::vector<Define>& defines);

  ShaderSource source_;
  std::vector<std::string> formats_;
};

}  // namespace gpuc::kernel
