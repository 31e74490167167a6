// A library to preload. It kills its process halfway through writing to a file in a folder named "out".

#include <array>
#include <csignal>
#include <string>

#include <sys/syscall.h>
#include <unistd.h>

namespace {

bool is_output(int descriptor) {
  std::array<char, 4096> path{};
  const std::string link = "/proc/self/fd/" + std::to_string(descriptor);
  return readlink(link.c_str(), path.data(), path.size() - 1) > 0 &&
         std::string_view(path.data()).find("/out/") != std::string_view::npos;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's are reserved.

// Small writes pass, so that a header is written and the data is cut short.
extern "C" [[gnu::visibility("default")]] ssize_t write(int descriptor, const void* bytes, std::size_t count) {
  const bool is_fatal = count > 1000 && is_output(descriptor);
  const ssize_t written = syscall(SYS_write, descriptor, bytes, is_fatal ? count / 2 : count);
  if (is_fatal) kill(getpid(), SIGKILL);
  return written;
}

extern "C" [[gnu::visibility("default")]] ssize_t pwrite(int descriptor, const void* bytes, std::size_t count,
                                                         off_t offset) {
  const bool is_fatal = is_output(descriptor);
  const ssize_t written = syscall(SYS_pwrite64, descriptor, bytes, is_fatal ? count / 2 : count, offset);
  if (is_fatal) kill(getpid(), SIGKILL);
  return written;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
