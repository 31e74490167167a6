#include "serve/socket.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/fail.hpp"

namespace gpuc::serve {
namespace {

constexpr timeval send_timeout{2, 0};

// An address holds about 100 bytes, so a longer path goes by way of its open folder.
template <class Use>
bool at_address(const Descriptor& socket, const std::filesystem::path& path, const Use& use) {
  if (socket.get() < 0) return false;
  sockaddr_un address{AF_UNIX};
  std::string name = path;
  Descriptor folder;
  if (name.size() >= sizeof address.sun_path) {
    folder = Descriptor(open(path.parent_path().c_str(), O_PATH | O_CLOEXEC));
    name = fmt::format("/proc/self/fd/{}/{}", folder.get(), path.filename().string());
  }
  errno = ENAMETOOLONG;
  return name.copy(address.sun_path, sizeof address.sun_path - 1) == name.size() &&
         use(socket.get(), reinterpret_cast<const sockaddr*>(&address), socklen_t{sizeof address}) == 0;
}

void make_private_folder(const std::filesystem::path& folder, bool was_chosen) {
  if (mkdir(folder.c_str(), S_IRWXU) == 0) return;
  if (errno != EEXIST) fail_errno(folder.string(), "make the folder");
  struct stat status{};
  if (!was_chosen && (lstat(folder.c_str(), &status) != 0 || !S_ISDIR(status.st_mode) || status.st_uid != geteuid() ||
                      (status.st_mode & (S_IRWXG | S_IRWXO)) != 0))
    fail("{}: it is not a folder that only you can enter; remove it, or set GPUC_SOCKET", folder.string());
}

}  // namespace

std::filesystem::path socket_path(const Invocation& call) {
  std::error_code ignored;
  if (const auto chosen = call.variable("GPUC_SOCKET"))
    return std::filesystem::absolute(call.resolve(*chosen), ignored);
  const std::filesystem::path runtime = call.variable("XDG_RUNTIME_DIR").value_or("");
  return (runtime.is_absolute() ? runtime / "gpuc" : std::filesystem::path(fmt::format("/tmp/gpuc-{}", geteuid()))) /
         "socket";
}

std::optional<pid_t> own_peer(const Descriptor& socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  const bool is_own = getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid();
  return is_own ? std::optional(peer.pid) : std::nullopt;
}

Descriptor connect_to(const std::filesystem::path& path) {
  Descriptor socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  setsockopt(socket.get(), SOL_SOCKET, SO_SNDTIMEO, &send_timeout, sizeof send_timeout);
  return at_address(socket, path, connect) && own_peer(socket) ? std::move(socket) : Descriptor();
}

Listener::Listener(const Invocation& call) : path_(socket_path(call)) {
  make_private_folder(path_.parent_path(), call.variable("GPUC_SOCKET").has_value());
  const std::string lock_path = path_.string() + ".lock";
  lock_ = Descriptor(open(lock_path.c_str(), O_CREAT | O_RDWR | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (!lock_) fail_errno(lock_path, "open");
  if (flock(lock_.get(), LOCK_EX | LOCK_NB) != 0)
    fail("{}: a server is running there already; see 'gpuc serve --status'", path_.string());
  struct stat status{};
  if (lstat(path_.c_str(), &status) == 0 && (!S_ISSOCK(status.st_mode) || connect_to(path_)))
    fail("{}: something else is there; remove it, or set GPUC_SOCKET", path_.string());
  unlink(path_.c_str());
}

void Listener::listen() {
  Descriptor socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (!at_address(socket, path_, bind)) fail_errno(path_.string(), "listen");
  socket_ = std::move(socket);
  if (chmod(path_.c_str(), S_IRUSR | S_IWUSR) != 0 || ::listen(socket_.get(), SOMAXCONN) != 0)
    fail_errno(path_.string(), "listen");
}

void Listener::close() {
  if (socket_) unlink(path_.c_str());
  socket_ = Descriptor();
  lock_ = Descriptor();
}

}  // namespace gpuc::serve
