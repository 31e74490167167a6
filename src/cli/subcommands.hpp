#pragma once

#include <functional>
#include <string>

#include "cli/command_line.hpp"
#include "runtime/job.hpp"

namespace gpuc {

struct Command {
  std::function<void(Job&)> work;

  /// Optional: whether it needs the user's terminal or the whole machine, and so is never sent to a server.
  std::function<bool(const Invocation&)> stays_local = {};

  /// Optional: whether it may compile the user's GLSL, which a server leaves to a worker process.
  std::function<bool(const Invocation&)> runs_user_code = {};

  /// Optional: sees the words before they are parsed, to explain a mistake that parsing would hide.
  std::function<void(std::span<const std::string>, const Invocation&)> check_words = {};
};

inline bool always_local(const Invocation& /*call*/) { return true; }

struct Subcommand {
  std::string name;
  std::string summary;
  std::string usage;
  std::string examples;
  /// Declares the options, and returns the command that they will have configured once parsed.
  Command (*declare)(Options&);
  std::vector<std::string> common_options = {};  ///< Its help lists these first.
};

Subcommand buffer_subcommand();
Subcommand calc_subcommand();
Subcommand compare_subcommand();
Subcommand devices_subcommand();
Subcommand imgproc_subcommand();
Subcommand info_subcommand();
Subcommand matmul_subcommand();
Subcommand pendulum_subcommand();
Subcommand run_subcommand();
Subcommand serve_subcommand();
Subcommand view_subcommand();

}  // namespace gpuc
