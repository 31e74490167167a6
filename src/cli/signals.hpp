#pragma once

#include <stop_token>

namespace gpuc {

/// Turns SIGINT, SIGTERM and SIGHUP into a request to stop, so that a command can drop its drafts; one that is stuck,
/// in a read say, gets only a moment. Also makes a closed pipe or a file size limit an error instead of a sudden death.
/// Call it once, before any thread starts.
std::stop_token take_over_signals();

/// If one of those three signals came, dies of it, as a shell expects.
void die_if_signalled();

[[noreturn]] void die_of(int signal);

}  // namespace gpuc
