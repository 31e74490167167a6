#pragma once

#include "runtime/exit_code.hpp"
#include "runtime/job.hpp"
#include "runtime/json.hpp"
#include "serve/worker_pool.hpp"

namespace gpuc::serve {

/// A parsed command line: the work to do, and what decides where it runs.
struct ParsedCommand {
  std::shared_ptr<GlobalOptions> options;
  std::function<void(Job&)> work;
  bool stays_local = false;     ///< It is never sent to a server.
  bool uses_buffers = false;    ///< It may name a buffer, as in @w.
  bool runs_user_code = false;  ///< A server leaves it to a worker process.
};

/// Runs the command on a runtime that stays open. `server` is only for the log. It throws what the job does.
ExitCode run_on_runtime(const ParsedCommand& command, const Invocation& call, Runtime& runtime, pid_t server);

/// Parses a client's arguments. cli/ supplies it, since this layer cannot include that one.
using CommandParser = std::function<ParsedCommand(const std::vector<std::string>&, const Invocation&)>;

/// Runs the server's jobs. It owns what they share: the device, the named buffers and the worker processes.
/// If the device is lost, it opens it again. Thread-safe.
class Executor {
 public:
  /// Opens the device, or throws. The log must outlive this.
  Executor(ContextOptions options, const Invocation& server, Log& log);

  /// Empty if running the command here gives what the client would get by itself.
  std::string why_declined(const ParsedCommand& command, const Invocation& call) const;

  ExitCode run(const ParsedCommand& command, const Forwarded& job);

  bool has_buffers() const { return !buffers_.all().empty(); }
  Json status();

 private:
  std::shared_ptr<Runtime> runtime();
  void replace(const std::shared_ptr<Runtime>& lost, const Invocation& call);

  ContextOptions options_;
  Log& log_;
  BufferStore buffers_;
  std::mutex mutex_;
  std::shared_ptr<Runtime> runtime_;
  DeviceInfo device_;
  std::vector<DeviceInfo> devices_;
  WorkerPool workers_;
  std::atomic<std::size_t> running_ = 0;
  std::atomic<std::size_t> finished_ = 0;
};

}  // namespace gpuc::serve
