#include "serve/client.hpp"

#include <sys/resource.h>
#include <sys/socket.h>

#include "base/cancellation.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "serve/forwarded.hpp"
#include "serve/socket.hpp"

namespace gpuc::serve {
namespace {

// Empty if the job is the server's now.
std::string hand_over(const Descriptor& socket, const std::vector<std::string>& arguments, const Invocation& call) {
  constexpr int timeout_ms = 3000;
  if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
    return "it would not keep to ulimit -f";
  std::optional<Message> reply;
  try {
    if (send_message(socket, run_message(arguments, call), std::array{call.in, call.out, call.err}))
      reply = receive_message(socket, timeout_ms);
  } catch (const std::exception& error) {
    return error.what();
  }
  if (reply && reply->is("decline", 1)) return reply->words[1];
  return reply && reply->is("accept") && send_message(socket, {"go"}) ? "" : "it does not answer";
}

}  // namespace

std::optional<ExitCode> forward(const std::vector<std::string>& arguments, const Invocation& call, Log& log) {
  const Descriptor socket = connect_to(socket_path(call));
  if (!socket) return std::nullopt;
  if (const std::string reason = hand_over(socket, arguments, call); !reason.empty()) {
    log.detail("not using the server: " + reason);
    return std::nullopt;
  }
  const std::stop_callback cancel(call.stop, [&] { shutdown(socket.get(), SHUT_WR); });
  const std::optional<Message> end = receive_message(socket, INT32_MAX);
  throw_if_cancelled(call.stop);
  const std::optional<std::uint64_t> code = end && end->is("exit", 1) ? parse_count(end->words[1]) : std::nullopt;
  if (!code || *code == static_cast<std::uint64_t>(ExitCode::Cancelled))
    fail("the server ended before the job did; run the command again");
  return static_cast<ExitCode>(*code);
}

}  // namespace gpuc::serve
