#pragma once

#include "io/invocation.hpp"

namespace gpuc {

/// Sets up the process's signals. Call it once, before any thread starts.
/// - SIGINT, SIGTERM, SIGHUP and SIGQUIT request `call.stop`, so that a command can remove its unfinished outputs.
///   If the command is stuck, as in a read, the process ends a moment later anyway.
/// - SIGTSTP goes through `call.suspension`.
/// - A closed pipe or a limit on file size becomes an error, and does not kill the process.
void take_over_signals(Invocation& call);

/// If one of those four signals came, dies of it, as a shell expects.
void die_if_signalled();

/// Stops the process as that signal would, until it is continued.
void stop_with(int signal);

/// Ends the process by that signal's default action.
[[noreturn]] void die_of(int signal);

}  // namespace gpuc
