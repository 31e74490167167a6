#include "base/descriptor.hpp"

#include <cerrno>

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/cancellation.hpp"
#include "base/fail.hpp"

namespace gpuc {
namespace {

// After a failed read or write: whether to try again, having waited for the descriptor if it was not ready.
bool should_retry(int descriptor, short event, const std::stop_token& stop = {}) {
  if (errno != EAGAIN) return errno == EINTR;
  pollfd request{descriptor, event, 0};
  throw_if_cancelled(stop);
  return poll(&request, 1, stop.stop_possible() ? 50 : -1) >= 0 || errno == EINTR;
}

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0 && is_owned_) close(number_);
}

Descriptor Descriptor::duplicate(int number, std::string_view name) {
  Descriptor copy(fcntl(number, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
  if (!copy) fail_errno(name, "open");
  return copy;
}

Descriptor Descriptor::in_memory() {
  Descriptor file(memfd_create("gpuc", MFD_CLOEXEC));
  if (!file) fail_errno("a file in memory", "create");
  return file;
}

void widen_pipe(int descriptor) {
  constexpr int unprivileged_limit = 1 << 20;
  const int size = fcntl(descriptor, F_GETPIPE_SZ);
  if (size > 0 && size < unprivileged_limit) fcntl(descriptor, F_SETPIPE_SZ, unprivileged_limit);
}

std::size_t read_some(int descriptor, MutableBytes into, std::string_view name) {
  while (true) {
    const ssize_t count = read(descriptor, into.data(), into.size());
    if (count >= 0) return static_cast<std::size_t>(count);
    if (!should_retry(descriptor, POLLIN)) fail_errno(name, "read");
  }
}

void write_all(int descriptor, ByteView bytes, std::string_view name, const std::stop_token& stop) {
  while (!bytes.empty()) {
    ssize_t count = send(descriptor, bytes.data(), bytes.size(), MSG_DONTWAIT);
    if (count < 0 && errno != EAGAIN && errno != EINTR) count = write(descriptor, bytes.data(), bytes.size());
    if (count >= 0) {
      bytes = bytes.subspan(static_cast<std::size_t>(count));
    } else if (!should_retry(descriptor, POLLOUT, stop)) {
      fail_errno(name, "write");
    }
  }
}

}  // namespace gpuc
