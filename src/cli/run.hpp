#pragma once

#include <string>
#include <vector>

#include "commands/invocation.hpp"

namespace gpuc {

/// The process's exit status. The last two are those of a death by signal, which is how main ends then.
enum class ExitCode { Success = 0, Failed = 1, Usage = 2, NoDevice = 3, Cancelled = 130, ClosedPipe = 141 };

/// The whole program, less the process. `arguments` leaves out the program's name. It reports errors, and never throws.
ExitCode run_gpuc(const std::vector<std::string>& arguments, const Invocation& call);

}  // namespace gpuc
