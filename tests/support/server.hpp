#pragma once

#include <thread>

#include "support/sandbox.hpp"

namespace gpuc::test {

/// `gpuc serve` on a thread of this process, where a Fault can reach it. It serves Sandbox::run(). The gpuc that
/// Sandbox::shell() starts is another executable, and so does not use it.
class Server {
 public:
  /// At the sandbox's socket. Returns when it is ready.
  explicit Server(const Sandbox& box, const std::string& options = {});
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

 private:
  const Sandbox& box_;
  Outcome outcome_;
  std::jthread thread_;
};

/// With GPUC_TEST_SERVED=1, each Sandbox of the suite "device" has the socket of one shared Server.
bool tests_are_served();
std::filesystem::path shared_server();
void stop_shared_server();

}  // namespace gpuc::test
