#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <vector>

#include <sys/types.h>

namespace gpuc {

/// How to start a process.
struct ChildProcess {
  std::vector<std::string> words;        ///< Its arguments. The first names the program, which is sought on our PATH.
  std::vector<std::string> environment;  ///< NAME=VALUE.
  std::array<int, 3> streams;            ///< Its stdin, stdout and stderr. It inherits no other descriptor.
  std::filesystem::path directory;
  bool new_session = false;
};

/// Starts it, or throws. The caller must reap it.
pid_t spawn(ChildProcess child);

/// Whether the signal comes from a fault in the process, such as SIGSEGV, and not from outside.
bool is_crash(int signal);

/// Throws that the job crashed with this signal, and gives the likely cause.
[[noreturn]] void fail_crashed(int signal);

}  // namespace gpuc
