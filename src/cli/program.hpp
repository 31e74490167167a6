#pragma once

#include <string>
#include <vector>

#include "serve/executor.hpp"

namespace gpuc {

/// Parses a command line, or throws a usage error. For --help and --version, the work is to print them.
serve::ParsedCommand parse_command(const std::vector<std::string>& arguments, const Invocation& call);

/// The whole program, apart from signals and other process-wide state.
/// `arguments` leaves out the program's name. It reports errors, and never throws.
ExitCode run_gpuc(const std::vector<std::string>& arguments, const Invocation& call);

}  // namespace gpuc
