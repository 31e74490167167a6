#include "base/process.hpp"

#include <algorithm>
#include <csignal>
#include <cstring>

#include <spawn.h>

#include "base/fail.hpp"
#include "base/host_memory.hpp"

namespace gpuc {
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

pid_t spawn(ChildProcess child) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  int next = 0;
  for (const int stream : child.streams) posix_spawn_file_actions_adddup2(&actions, stream, next++);
  posix_spawn_file_actions_addclosefrom_np(&actions, next);
  posix_spawn_file_actions_addchdir_np(&actions, child.directory.c_str());
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, child.new_session ? POSIX_SPAWN_SETSID : 0);
  pid_t id = 0;
  const int problem = posix_spawnp(&id, child.words[0].c_str(), &actions, &attributes, pointers_to(child.words).data(),
                                   pointers_to(child.environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  errno = problem;
  if (problem != 0) fail_errno(child.words[0], "start it");
  return id;
}

bool is_crash(int signal) {
  return std::ranges::count(std::array{SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP}, signal) > 0;
}

void fail_crashed(int signal) {
  const std::string advice = address_space_advice();
  fail("the job crashed ({}); {}", sigdescr_np(signal),
       advice.empty()
           ? "a very long expression or a very large array in a shader can do that to the compiler or the driver"
           : advice);
}

}  // namespace gpuc
