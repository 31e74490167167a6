#pragma once

#include <string>
#include <vector>

#include "gpu/context.hpp"

namespace gpuc::kernel {

/// Makes debugPrintfEXT work with no validation layer, by rewriting each call to append to one more buffer, the last.
class DebugPrinter {
 public:
  DebugPrinter(const ShaderSource& source, const std::vector<Define>& defines, const Reflection& reflection);

  const ShaderSource& source() const { return source_; }

  /// An empty log.
  static Tensor make_log(const Context& gpu);

  /// The messages in order of invocation, each with its id, and a last line if some did not fit.
  std::string messages(const Tensor& log) const;

 private:
  ShaderSource source_;
  std::vector<std::string> formats_;
};

}  // namespace gpuc::kernel
