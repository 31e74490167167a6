#include "base/input.hpp"

#include <algorithm>

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/cancellation.hpp"
#include "base/checked.hpp"
#include "base/fail.hpp"
#include "base/host_memory.hpp"
#include "base/parallel.hpp"

namespace gpuc {
namespace {

constexpr std::size_t read_ahead = 64 * kibibyte;

}  // namespace

void RandomAccess::read(std::size_t offset, MutableBytes into) const {
  if (offset > size_ || into.size() > size_ - offset) fail("the file is cut short");
  if (!file_) {
    std::ranges::copy(held_.bytes().subspan(offset, into.size()), into.begin());
    return;
  }
  for (std::size_t done = 0; done < into.size();) {
    const ssize_t got = pread(file_.get(), &into[done], into.size() - done, narrow<off_t>(first_ + offset + done));
    if (got == 0) fail("{}: the file shrank while it was being read", name_);
    if (got < 0 && errno != EINTR) fail_errno(name_, "read");
    done += static_cast<std::size_t>(std::max<ssize_t>(got, 0));
  }
}

Input::Input(Descriptor descriptor, std::string name) : descriptor_(std::move(descriptor)), name_(std::move(name)) {}

Input Input::open(const std::filesystem::path& path, std::string name) {
  Descriptor descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK));
  if (!descriptor) fail_errno(name, "open");
  Input input(std::move(descriptor), std::move(name));
  struct stat status{};
  if (fstat(input.descriptor_.get(), &status) != 0 || !S_ISREG(status.st_mode)) return input;
  input.path_ = path;
  input.may_wait_ = false;
  return input;
}

Input Input::of_bytes(Bytes bytes, std::string name) {
  Input input(Descriptor(), std::move(name));
  input.buffer_ = std::move(bytes);
  input.may_wait_ = false;
  input.may_map_ = false;
  return input;
}

std::optional<std::filesystem::path> Input::path() const {
  return path_ ? std::optional(std::filesystem::absolute(*path_)) : std::nullopt;
}

ByteView Input::peek(std::size_t count) {
  if (buffered() < count && descriptor_) {
    drop_consumed();
    std::size_t filled = buffer_.size();
    while (filled < count) {
      // The buffer grows with what arrives, so a false `count` costs no memory.
      const std::size_t grown = filled + std::max(read_ahead, std::min(filled, count - filled));
      const std::size_t most = count <= buffer_.capacity() ? buffer_.capacity() : SIZE_MAX;
      if (filled == buffer_.size()) buffer_.resize(std::min(grown, most));
      const std::size_t got = fetch(MutableBytes(buffer_).subspan(filled));
      if (got == 0) break;
      filled += got;
    }
    buffer_.resize(filled);
  }
  return ByteView(buffer_).subspan(consumed_, std::min(count, buffered()));
}

void Input::buffer_ahead(std::size_t most) {
  const std::size_t left = may_wait_ ? 0 : remaining().value_or(0);
  if (left <= buffered() || left > most) return;
  reserve_bulk(buffer_, left);
  peek(left);
}

void Input::read(MutableBytes into) {
  const ByteView ready = peek(into.size() < read_ahead ? into.size() : std::min(into.size(), buffered()));
  std::ranges::copy(ready, into.begin());
  consumed_ += ready.size();
  for (into = into.subspan(ready.size()); !into.empty();) {
    const std::size_t got = fetch(into);
    if (got == 0) fail("{}: the file is cut short", name_);
    into = into.subspan(got);
  }
}

Bytes Input::read(std::size_t count) {
  const ByteView bytes = peek(count);
  if (bytes.size() < count) fail("{}: the file is cut short", name_);
  if (count == buffer_.size()) return std::exchange(buffer_, {});
  consumed_ += count;
  return to_bytes(bytes);
}

std::size_t Input::read_available(MutableBytes into) {
  if (buffered() == 0) return fetch(into);
  const std::size_t count = std::min(into.size(), buffered());
  read(into.first(count));
  return count;
}

Bytes Input::read_rest() {
  const std::size_t expected = remaining().value_or(0);
  require_host_memory(expected, name_ + ": the file");
  drop_consumed();
  // A regular file's size is known, unless it is in /proc.
  if (!may_wait_ && expected > 0) {
    std::size_t filled = buffer_.size();
    reserve_bulk(buffer_, expected);
    buffer_.resize(expected);
    for (std::size_t got = 1; filled < expected && got > 0; filled += got)
      got = fetch(MutableBytes(buffer_).subspan(filled));
    buffer_.resize(filled);
    return std::exchange(buffer_, {});
  }
  buffer_.reserve(expected + 2 * read_ahead);
  for (std::size_t size = expected + 1; peek(size).size() == size; size *= 2)
    require_host_memory(3 * size, name_ + ": reading more of it");  // What there is, and twice that to move it to.
  return std::exchange(buffer_, {});
}

// NOLINTNEXTLINE(misc-no-recursion): take_random_access() calls it only for what is not a regular file.
HostBuffer Input::take(std::size_t count) {
  constexpr std::size_t alignment = 16;
  expect(count);
  if (may_map_ && count >= std::max(worth_mapping_, buffered()) && remaining()) {
    const std::size_t offset = file_offset();
    if (auto mapped = offset % alignment == 0 ? HostBuffer::map(descriptor_.get(), offset, count) : std::nullopt) {
      seek_to(offset + count);
      return *std::move(mapped);
    }
  }
  HostBuffer copy(count);
  constexpr std::size_t piece = 16 * mebibyte;
  if (count <= piece || !descriptor_ || remaining().value_or(0) == 0) {
    read(copy.bytes());
    return copy;
  }
  const RandomAccess file = take_random_access(count);
  parallel_ranges(count, piece, available_threads(), [&](std::size_t begin, std::size_t end) {
    file.read(begin, copy.bytes().subspan(begin, end - begin));
  });
  return copy;
}

// NOLINTNEXTLINE(misc-no-recursion): likewise.
HostBuffer Input::take_rest() {
  // Files in /proc claim to be empty.
  if (const std::size_t left = remaining().value_or(0); left > 0) return take(left);
  const Bytes rest = read_rest();
  HostBuffer copy(rest.size());
  std::ranges::copy(rest, copy.bytes().begin());
  return copy;
}

HostBuffer Input::map_rest() {
  worth_mapping_ = 128 * kibibyte;
  return take_rest();
}

// NOLINTNEXTLINE(misc-no-recursion): likewise.
RandomAccess Input::take_random_access(std::optional<std::size_t> count) {
  if (!descriptor_ || remaining().value_or(0) == 0) return RandomAccess(count ? take(*count) : take_rest());
  const std::size_t size = count.value_or(*remaining());
  expect(size);
  const std::size_t first = file_offset();
  seek_to(first + size);
  return {Descriptor::duplicate(descriptor_.get(), name_), first, size, name_};
}

void Input::expect(std::size_t count) const {
  const std::size_t left = remaining().value_or(count);
  if (left < count) fail("{}: the file is cut short: expected {} more bytes, found {}", name_, count, left);
}

std::size_t Input::fetch(MutableBytes into) {
  constexpr int poll_interval_ms = 50;
  if (!descriptor_) return 0;
  pollfd request{descriptor_.get(), POLLIN, 0};
  // A named pipe that no writer has opened yet would read as ended, but does not poll so.
  while (may_wait_ && poll(&request, 1, poll_interval_ms) == 0) throw_if_cancelled(stop_);
  return read_some(descriptor_.get(), into, name_);
}

void Input::drop_consumed() {
  buffer_.erase(buffer_.begin(), buffer_.begin() + narrow<std::ptrdiff_t>(consumed_));
  consumed_ = 0;
}

// Where the next unconsumed byte is, in a regular file.
std::size_t Input::file_offset() const {
  return narrow<std::size_t>(lseek(descriptor_.get(), 0, SEEK_CUR)) - buffered();
}

// In a regular file. It discards the look-ahead.
void Input::seek_to(std::size_t offset) {
  lseek(descriptor_.get(), narrow<off_t>(offset), SEEK_SET);
  consumed_ = buffer_.size();
}

// The number of unconsumed bytes. Nothing for a pipe or a device.
std::optional<std::size_t> Input::remaining() const {
  if (!descriptor_) return buffered();
  struct stat status{};
  const off_t position = lseek(descriptor_.get(), 0, SEEK_CUR);
  if (position < 0 || fstat(descriptor_.get(), &status) != 0) return std::nullopt;
  if (!S_ISREG(status.st_mode) || status.st_size < position) return std::nullopt;
  return static_cast<std::size_t>(status.st_size - position) + buffered();
}

std::string read_text_file(const std::filesystem::path& path, std::string name) {
  return std::string(text_of(Input::open(path, std::move(name)).read_rest()));
}

}  // namespace gpuc
