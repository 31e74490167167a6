#include "base/output.hpp"

#include <cerrno>
#include <optional>
#include <random>
#include <thread>

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/cancellation.hpp"
#include "base/fail.hpp"

namespace gpuc {
namespace {

namespace fs = std::filesystem;

fs::path folder_of(const fs::path& path) { return path.has_parent_path() ? path.parent_path() : "."; }

// The file that writing to `path` would reach, which need not exist. There is none for /dev/stdout and its like: they
// lead through /proc to a file that is already open, and replacing that would cut off whoever holds it.
std::optional<fs::path> follow_links(fs::path path) {
  while (true) {
    std::error_code not_a_link;
    const fs::path next = fs::read_symlink(path, not_a_link);
    if (not_a_link) return path;
    struct statfs system{};
    if (statfs(folder_of(path).c_str(), &system) == 0 && system.f_type == PROC_SUPER_MAGIC) return std::nullopt;
    path = folder_of(path) / next;
  }
}

// For a pipe or a device. A named pipe cannot be opened until it has a reader, so this waits for one.
Descriptor open_in_place(const fs::path& path, bool is_pipe, const std::string& name, const std::stop_token& stop) {
  while (true) {
    const int number = open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    if (number >= 0) return Descriptor(number);
    if (errno != ENXIO || !is_pipe) fail_errno(name, "write");
    throw_if_cancelled(stop);
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

// Only root may give a file away, but a member of its group may still keep that. Some file systems have neither owners
// nor modes, and that is no reason to fail.
void copy_owner_and_mode(const struct stat& old, int file) {
  [[maybe_unused]] const bool owner_kept =
      fchown(file, old.st_uid, old.st_gid) == 0 || fchown(file, static_cast<uid_t>(-1), old.st_gid) == 0;
  fchmod(file, old.st_mode & ALLPERMS);
}

fs::path unique_sibling(const fs::path& target) {
  std::random_device random;
  return folder_of(target) / fmt::format(".gpuc-{:08x}{:08x}", random(), random());
}

}  // namespace

Output::Output(Descriptor descriptor, std::string name, std::stop_token stop)
    : descriptor_(std::move(descriptor)), name_(std::move(name)), stop_(std::move(stop)) {}

Output::Output(Output&& other) noexcept
    : descriptor_(std::move(other.descriptor_)),
      name_(std::move(other.name_)),
      stop_(std::move(other.stop_)),
      is_durable_(other.is_durable_),
      target_(std::move(other.target_)),
      draft_(std::exchange(other.draft_, {})) {}

Output::~Output() {
  if (!draft_.empty()) unlink(draft_.c_str());
}

Output Output::create(const fs::path& path, std::string name, const std::stop_token& stop, std::optional<mode_t> mode) {
  Output output(Descriptor(), std::move(name), stop);
  struct stat old{};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (!exists && errno != ENOENT) fail_errno(output.name_, "write");

  const std::optional<fs::path> target = follow_links(path);
  if (!target || (exists && !S_ISREG(old.st_mode))) {
    output.descriptor_ = open_in_place(path, S_ISFIFO(old.st_mode), output.name_, stop);
    return output;
  }

  if (exists && access(target->c_str(), W_OK) != 0) fail_errno(output.name_, "write");
  output.open_draft(*target);
  if (mode) fchmod(output.descriptor_.get(), *mode);
  if (exists) copy_owner_and_mode(old, output.descriptor_.get());
  return output;
}

// A draft with no name vanishes however the process dies. Where the file system has no such thing, it is a hidden file.
void Output::open_draft(const fs::path& target) {
  target_ = target;
  if (access("/proc/self/fd", X_OK) == 0) {
    descriptor_ = Descriptor(open(folder_of(target).c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, DEFFILEMODE));
    if (descriptor_) return;
  }
  const fs::path draft = unique_sibling(target);
  descriptor_ = Descriptor(open(draft.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, DEFFILEMODE));
  if (!descriptor_) fail_errno(name_, "write");
  draft_ = draft;
}

bool Output::is_terminal() const { return isatty(descriptor_.get()) == 1; }

void Output::seek(std::size_t offset) {
  if (lseek(descriptor_.get(), static_cast<off_t>(offset), SEEK_SET) < 0) fail_errno(name_, "write");
}

void Output::write_at(std::size_t offset, ByteView bytes) const {
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t written =
        pwrite(descriptor_.get(), &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
    if (written < 0 && errno != EINTR) fail_errno(name_, "write");
    done += static_cast<std::size_t>(std::max<ssize_t>(written, 0));
  }
}

bool Output::is_in_memory_with_room(std::size_t size) const {
  struct statfs system{};
  return can_seek() && fstatfs(descriptor_.get(), &system) == 0 && system.f_type == TMPFS_MAGIC &&
         system.f_bavail > size / static_cast<std::size_t>(system.f_bsize);
}

void Output::resize(std::size_t size) const {
  if (ftruncate(descriptor_.get(), static_cast<off_t>(size)) != 0) fail_errno(name_, "write");
}

void Output::start_over() {
  resize(0);
  seek(0);
}

void Output::commit() {
  if (target_.empty()) return;
  // EINVAL is from a file system that has nothing to wait for.
  if (is_durable_ && fsync(descriptor_.get()) != 0 && errno != EINVAL) fail_errno(name_, "write");
  throw_if_cancelled(stop_);
  if (draft_.empty()) {
    const std::string self = descriptor_.path();
    const auto link_as = [&](const fs::path& path) {
      return linkat(AT_FDCWD, self.c_str(), AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW) == 0;
    };
    if (link_as(target_)) return;
    const fs::path draft = unique_sibling(target_);
    if (!link_as(draft)) fail_errno(name_, "write");
    draft_ = draft;
  }
  // Network file systems report a failed write as late as this.
  if (close(descriptor_.release()) != 0) fail_errno(name_, "write");
  if (rename(draft_.c_str(), target_.c_str()) != 0) fail_errno(name_, "write");
  draft_.clear();
  if (!is_durable_) return;
  // If this fails, a power cut leaves the old file whole.
  if (const Descriptor folder(open(folder_of(target_).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)); folder)
    fsync(folder.get());
}

}  // namespace gpuc
