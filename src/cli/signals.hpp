#pragma once

#include "io/invocation.hpp"

namespace gpuc {

/// Turns SIGINT, SIGTERM, SIGHUP and SIGQUIT into `call.stop`, so that a command can drop its drafts; one that is
/// stuck, in a read say, gets only a moment. SIGTSTP goes through `call.suspension`. Also makes a closed pipe or a file
/// size limit an error instead of a sudden death. Call it once, before any thread starts.
void take_over_signals(Invocation& call);

/// If one of those four signals came, dies of it, as a shell expects.
void die_if_signalled();

/// Stops the process as that signal would, until it is continued.
void stop_with(int signal);

[[noreturn]] void die_of(int signal);

}  // namespace gpuc
