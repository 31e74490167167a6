#pragma once

#include "support/check.hpp"
#include "support/sandbox.hpp"

// Each fault is tried on each way that a command has of doing its work.

namespace gpuc::test {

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
class Workshop : public Sandbox {
 public:
  Workshop();

  void restore_outputs() const;
  /// That the run ended so, with one line that holds `cause`, and that "out" is as it was.
  void check_failure(const Outcome& outcome, int status, const std::string& cause) const;
  void check_nothing_lost() const;
};

}  // namespace gpuc::test
