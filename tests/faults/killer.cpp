// A library to preload. It kills its process halfway through the first large write to a file in a folder named "out".

#include <array>
#include <csignal>
#include <string>

#include <sys/syscall.h>
#include <unistd.h>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved.
extern "C" [[gnu::visibility("default")]] ssize_t write(int descriptor, const void* bytes, std::size_t count) {
  std::array<char, 4096> path{};
  const std::string link = "/proc/self/fd/" + std::to_string(descriptor);
  const bool strikes = count > 1000 && readlink(link.c_str(), path.data(), path.size() - 1) > 0 &&
                       std::string_view(path.data()).find("/out/") != std::string_view::npos;
  const ssize_t written = syscall(SYS_write, descriptor, bytes, strikes ? count / 2 : count);
  if (strikes) kill(getpid(), SIGKILL);
  return written;
}
