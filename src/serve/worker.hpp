#pragma once

#include "serve/executor.hpp"

// A user's GLSL can crash the compiler or the driver, or never end. So the server leaves such jobs to worker processes,
// which it can kill. Each keeps the device open, does one job at a time, and has a socket to the server as its stdin:
//
//     server                                     worker
//     run PID DIRECTORY UMASK ENV... "" ARGS     any of the questions below, and then
//                                                exit CODE HITS MISSES
//
//     worker                                     server
//     bytes                                      ok COUNT
//     has NAME                                   ok 0, or ok 1
//     get NAME                                   ok BUFFER, or error MESSAGE
//     put NAME BUFFER                            ok "", or error MESSAGE
//
// A worker ends when its socket closes, and cancels its job if it has one.

namespace gpuc::serve {

/// The worker's side of that.
void run_worker(const CommandParser& parse_command, Job& job);

}  // namespace gpuc::serve
