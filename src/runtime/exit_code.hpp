#pragma once

#include <functional>

#include "io/invocation.hpp"

namespace gpuc {

/// The process's exit status. The last two are those of a death by signal, which is how main ends then.
enum class ExitCode { Success = 0, Failed = 1, Usage = 2, NoDevice = 3, Cancelled = 130, ClosedPipe = 141 };

/// Runs `work`, and turns what it throws into a message and a code.
ExitCode reporting_errors(const Invocation& call, const std::function<ExitCode()>& work);

}  // namespace gpuc
