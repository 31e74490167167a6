#include "serve/server.hpp"

#include <cmath>
#include <list>

#include <fmt/format.h>
#include <malloc.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include "base/thread_pool.hpp"
#include "base/timing.hpp"
#include "serve/forwarded.hpp"
#include "serve/socket.hpp"

namespace gpuc::serve {
namespace {

constexpr int request_timeout_ms = 5000;

struct Connection {
  Descriptor socket;
  std::stop_source cancel = {};
  std::atomic<bool> worked = false;
  std::atomic<bool> done = false;
  std::atomic<bool> asks_for_stop = false;
};

// Raises the limit on open files, and returns how many clients that allows at once. Many may be idle, as a stream of
// requests often is. A further client waits for a few seconds, and then runs its job itself.
std::size_t make_room_for_clients() {
  constexpr std::size_t descriptors_each = 8;
  constexpr std::size_t most = 4096;
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
  return std::clamp<std::size_t>(files.rlim_cur / descriptors_each, 1, most);
}

ContextOptions shared_options(Job& job) {
  ContextOptions options = job.runtime.options();
  options.profiler.reset();  // It would grow for ever.
  options.shared = true;
  options.transfer_queue = true;
  return options;
}

// Each client has a thread. This one accepts them, and cancels the job of any that hangs up.
class Server {
 public:
  Server(const CommandParser& parse_command, Job& job)
      : parse_command_(parse_command),
        job_(job),
        identity_(identity_of(job.call)),
        listener_(job.call),
        executor_(shared_options(job), job.call, job.log) {}
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;

  // The client that asked for the stop is the last to see its connection close.
  ~Server() {
    listener_.close();
    for (Connection& connection : connections_) {
      connection.cancel.request_stop();
      shutdown(connection.socket.get(), SHUT_RD);
    }
  }

  void run(double idle_seconds) {
    const std::stop_callback on_stop(job_.call.stop, [this] { wake(); });
    listener_.listen();
    job_.log.notice(
        fmt::format("serving {} at {}", executor_.status()["device"].get<std::string>(), listener_.path().string()));
    while (!job_.call.stop.stop_requested() && std::ranges::none_of(connections_, &Connection::asks_for_stop)) {
      const bool is_idle = connections_.empty() && idle_seconds > 0 && !executor_.has_buffers();
      const double left_ms = is_idle ? 1000 * idle_seconds - since_work_.elapsed_ms() : INFINITY;
      if (left_ms <= 0) return job_.log.notice("ending, after being idle");
      poll_clients(static_cast<int>(std::min(left_ms + 1, is_trimmed_ ? 60'000.0 : 500.0)));
      std::erase_if(connections_, [&](const Connection& connection) {
        if (connection.worked) since_work_ = {};
        return connection.done && !connection.asks_for_stop;
      });
    }
  }

 private:
  void wake() const { eventfd_write(wake_event_.get(), 1); }

  // Waits for a new client, a hang-up or wake(). If none comes, it returns free memory to the system.
  void poll_clients(int ms) {
    std::vector<pollfd> requests{{wake_event_.get(), POLLIN, 0},
                                 {connections_.size() < most_clients_ ? listener_.socket().get() : -1, POLLIN, 0}};
    for (const Connection& connection : connections_)
      requests.push_back({connection.cancel.stop_requested() ? -1 : connection.socket.get(), POLLRDHUP, 0});
    is_trimmed_ = poll(requests.data(), requests.size(), ms) == 0;
    if (is_trimmed_) malloc_trim(0);
    eventfd_t wake_ups = 0;
    eventfd_read(wake_event_.get(), &wake_ups);
    auto request = requests.begin() + 2;
    for (Connection& connection : connections_) {
      if (request->revents != 0) connection.cancel.request_stop();
      ++request;
    }
    if (requests[1].revents != 0) admit(Descriptor(accept4(listener_.socket().get(), nullptr, nullptr, SOCK_CLOEXEC)));
  }

  void admit(Descriptor socket) {
    const std::optional<pid_t> client = own_peer(socket);
    if (!client) return;
    Connection& connection = connections_.emplace_back(std::move(socket));
    try {
      threads_.start([this, &connection, client] {
        reporting_errors(job_.call, [&] {
          answer(connection, *client);
          return ExitCode::Success;
        });
        connection.done = true;
        wake();
      });
    } catch (const std::system_error&) {
      connections_.pop_back();  // If no thread can be started, the client does the work itself.
    }
  }

  void answer(Connection& connection, pid_t client) {
    std::optional<Message> message = receive_message(connection.socket, request_timeout_ms);
    if (!message) return;
    if (message->is("status")) send_message(connection.socket, {"status", json_line(executor_.status())});
    connection.asks_for_stop = message->is("stop");
    if (message->words[0] != "run") return;

    std::optional<Forwarded> forwarded = Forwarded::from(*std::move(message), client);
    ParsedCommand command;
    if (const std::string reason = why_declined(forwarded, command); !reason.empty()) {
      send_message(connection.socket, {"decline", reason});
      return;
    }
    if (!send_message(connection.socket, {"accept"})) return;
    // A client that timed out has done the work itself, and does not say go.
    const std::optional<Message> go = receive_message(connection.socket, request_timeout_ms);
    if (!go || !go->is("go")) return;
    connection.worked = true;
    forwarded->call.stop = connection.cancel.get_token();
    const ExitCode code = [&] {
      const std::stop_callback on_cancel(forwarded->call.stop, [&] { forwarded->hang_up(); });
      return executor_.run(command, *forwarded);
    }();
    forwarded.reset();
    send_message(connection.socket, {"exit", std::to_string(static_cast<int>(code))});
  }

  std::string why_declined(const std::optional<Forwarded>& forwarded, ParsedCommand& command) const {
    if (!forwarded || forwarded->identity != identity_)
      return "it is another build, or sees other files or Vulkan drivers";
    try {
      command = parse_command_(forwarded->arguments, forwarded->call);
    } catch (const Error& error) {
      return error.what();
    }
    return executor_.why_declined(command, forwarded->call);
  }

  const CommandParser& parse_command_;
  Job& job_;
  std::size_t most_clients_ = make_room_for_clients();
  std::string identity_;
  Listener listener_;
  std::list<Connection> connections_;
  Executor executor_;
  Descriptor wake_event_{eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
  Stopwatch since_work_;
  bool is_trimmed_ = true;
  ThreadPool threads_;  // Last, so that its tasks end first.
};

}  // namespace

void serve(double idle_seconds, const CommandParser& parse_command, Job& job) {
  // Left alone, malloc makes eight arenas for each core, and each keeps freed memory from every job that used it.
  mallopt(M_ARENA_MAX, 4);
  Server(parse_command, job).run(idle_seconds);
}

}  // namespace gpuc::serve
