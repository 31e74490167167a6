#pragma once

#include "runtime/exit_code.hpp"
#include "term/log.hpp"

namespace gpuc::serve {

/// Has a running server do the command. Nothing, with stdio untouched, if there is none or it declines.
std::optional<ExitCode> forward(const std::vector<std::string>& arguments, const Invocation& call, Log& log);

}  // namespace gpuc::serve
