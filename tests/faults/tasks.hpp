#pragma once

#include "support/check.hpp"
#include "support/sandbox.hpp"

// The commands that the fault tests run. Each fault (a full disk, a lost device, a kill, a damaged cache) is tried on
// every one. A new command or kind of output needs a row in all_tasks().

namespace gpuc::test {

/// A command line that writes one output.
struct Task {
  std::string words;  ///< OUT stands for the output, which is over 64 KiB.
  std::string format;
  bool has_cpu_path = false;
  std::string format_option = "--format " + format;  ///< For stdout, which has no extension.

  bool needs_server() const { return words.starts_with("buffer"); }
  std::string output() const { return "out/result." + format; }
  std::string arguments(const std::string& out) const;
  /// As a shell script. The prologue starts any server that it needs, which lives as long as the script.
  std::string prologue() const;
  std::string script(const std::string& out) const { return prologue() + "gpuc " + arguments(out); }
};

std::vector<Task> all_tasks();

/// Those whose optional libraries are installed.
const std::vector<Task>& tasks();

/// A sandbox with the tasks' inputs, and a folder "out" where each one's output exists already.
class FaultSandbox : public Sandbox {
 public:
  FaultSandbox();

  void restore_outputs() const;
  /// Checks the exit status, that stderr is one line that contains `cause`, and that "out" is unchanged.
  void check_failure(const Outcome& outcome, int status, const std::string& cause) const;
  void check_nothing_lost() const;
};

}  // namespace gpuc::test
