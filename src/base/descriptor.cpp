#include "base/descriptor.hpp"

#include <algorithm>
#include <cerrno>

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/cancellation.hpp"
#include "base/checked.hpp"
#include "base/fail.hpp"
#include "base/limits.hpp"

namespace gpuc {
namespace {

// After a failed read or write: whether to try again, having waited for the descriptor if it was not ready.
bool should_retry(int descriptor, short event, const std::stop_token& stop = {}) {
  if (errno != EAGAIN) return errno == EINTR;
  pollfd request{descriptor, event, 0};
  throw_if_cancelled(stop);
  return poll(&request, 1, stop.stop_possible() ? 50 : -1) >= 0 || errno == EINTR;
}

// Linux locks a pipe while it copies, so a copy that misses the cache holds up the process at the other end. Large
// transfers therefore go by way of this buffer, which stays in the cache. It is empty for any other transfer.
MutableBytes pipe_buffer_for(int descriptor, std::size_t transfer_bytes) {
  struct stat status{};
  if (transfer_bytes < mebibyte || fstat(descriptor, &status) != 0 || !S_ISFIFO(status.st_mode)) return {};
  thread_local Bytes buffer(256 * kibibyte);
  return buffer;
}

ssize_t write_through(MutableBytes buffer, int pipe, ByteView bytes) {
  const std::size_t count = std::min(buffer.size(), bytes.size());
  std::copy_n(bytes.begin(), count, buffer.begin());
  return write(pipe, buffer.data(), count);
}

// send() lets a write to a socket return at once, so that the caller can be cancelled. On any other descriptor it
// fails, and write() is used.
ssize_t write_some(int descriptor, ByteView bytes) {
  const ssize_t count = send(descriptor, bytes.data(), bytes.size(), MSG_DONTWAIT);
  return count >= 0 || errno == EAGAIN || errno == EINTR ? count : write(descriptor, bytes.data(), bytes.size());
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
  const MutableBytes buffer = pipe_buffer_for(descriptor, into.size());
  const MutableBytes target = buffer.empty() ? into : buffer;
  while (true) {
    const ssize_t count = read(descriptor, target.data(), target.size());
    if (count > 0 && !buffer.empty()) std::copy_n(buffer.begin(), count, into.begin());
    if (count >= 0) return static_cast<std::size_t>(count);
    if (!should_retry(descriptor, POLLIN)) fail_errno(name, "read");
  }
}

void write_all(int descriptor, ByteView bytes, std::string_view name, const std::stop_token& stop) {
  const MutableBytes buffer = pipe_buffer_for(descriptor, bytes.size());
  while (!bytes.empty()) {
    const ssize_t count = buffer.empty() ? write_some(descriptor, bytes) : write_through(buffer, descriptor, bytes);
    if (count >= 0) {
      bytes = bytes.subspan(static_cast<std::size_t>(count));
    } else if (!should_retry(descriptor, POLLOUT, stop)) {
      fail_errno(name, "write");
    }
  }
}

}  // namespace gpuc
