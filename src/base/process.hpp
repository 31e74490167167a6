#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <vector>

#include <sys/types.h>

namespace gpuc {

struct ChildProcess {
  std::vector<std::string> words;        ///< The first is looked for on our PATH.
  std::vector<std::string> environment;  ///< NAME=VALUE.
  std::array<int, 3> streams;            ///< It gets no other descriptor.
  std::filesystem::path directory;
  bool new_session = false;
};

pid_t spawn(ChildProcess child);

/// Whether a process that this signal ended was at fault itself.
bool is_crash(int signal);

/// Throws that the process which did a job ended so, with the likely cause.
[[noreturn]] void fail_crashed(int signal);

}  // namespace gpuc
