#pragma once

#include <functional>
#include <mutex>
#include <thread>

#include "gpu/kernel.hpp"
#include "io/invocation.hpp"

namespace gpuc {

/// A user's shader, by the path that they typed; "-" is stdin.
ShaderSource read_shader(const std::string& path, const Invocation& call);

/// Keeps a kernel up with its file and the files that it includes, compiling on a thread of its own. It goes by their
/// contents, so any way of saving is seen.
class Reloader {
 public:
  using Compile = std::function<Kernel(const ShaderSource&)>;

  struct State {
    Kernel kernel;           ///< The last that compiled.
    std::string error;       ///< Why the file as it is now does not.
    std::size_t change = 0;  ///< Counts the times that either has changed.
  };

  /// Throws if the first compilation fails, unless there is a kernel to stand in until one succeeds.
  Reloader(ShaderSource source, Compile compile, const std::optional<Kernel>& stand_in = {});

  State state() const;

 private:
  void watch(const std::stop_token& stop);
  void try_compiling(const std::function<Kernel()>& compile);

  ShaderSource source_;
  Compile compile_;
  mutable std::mutex mutex_;
  State state_;
  std::jthread thread_;
};

}  // namespace gpuc
