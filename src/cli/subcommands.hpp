#pragma once

#include <functional>
#include <string>

#include "cli/command_line.hpp"
#include "commands/job.hpp"

namespace gpuc {

using Command = std::function<void(Job&)>;

struct Subcommand {
  std::string name;
  std::string summary;
  std::string usage;
  std::string examples;
  /// Declares the options, and returns the command that they will have configured once parsed.
  Command (*declare)(Options&);
};

Subcommand calc_subcommand();
Subcommand devices_subcommand();
Subcommand imgproc_subcommand();
Subcommand matmul_subcommand();
Subcommand pendulum_subcommand();
Subcommand run_subcommand();
Subcommand view_subcommand();

}  // namespace gpuc
