#pragma once

#include <sys/types.h>

#include "io/invocation.hpp"

namespace gpuc::serve {

/// GPUC_SOCKET, or else in a private folder under XDG_RUNTIME_DIR or /tmp.
std::filesystem::path socket_path(const Invocation& call);

/// The process at the other end, if it is this user's.
std::optional<pid_t> own_peer(const Descriptor& socket);

/// A connected socket. The descriptor is not open unless a process of this user listens there.
Descriptor connect_to(const std::filesystem::path& path);

/// Owns the listening socket, which only this user can reach, and a lock that keeps out a second server.
/// The socket's file is removed when this is closed or destroyed.
class Listener {
 public:
  /// Replaces a stale socket, and throws if another server has the path.
  explicit Listener(const Invocation& call);
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener() { close(); }

  const std::filesystem::path& path() const { return path_; }
  const Descriptor& socket() const { return socket_; }

  /// Until this, nobody can connect.
  void listen();
  void close();

 private:
  std::filesystem::path path_;
  Descriptor lock_;
  Descriptor socket_;
};

}  // namespace gpuc::serve
