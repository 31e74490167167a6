#pragma once

#include <string>
#include <vector>

#include "serve/host.hpp"

namespace gpuc {

/// Parses a command line, or throws a usage error. Help and the version are orders too.
serve::Order interpret(const std::vector<std::string>& arguments, const Invocation& call);

/// The whole program, less the process. `arguments` leaves out the program's name. It reports errors, and never throws.
ExitCode run_gpuc(const std::vector<std::string>& arguments, const Invocation& call);

}  // namespace gpuc
