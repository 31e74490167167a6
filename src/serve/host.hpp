#pragma once

#include "runtime/exit_code.hpp"
#include "runtime/job.hpp"
#include "runtime/json.hpp"
#include "serve/worker_pool.hpp"

namespace gpuc::serve {

/// A command line, parsed.
struct Order {
  std::shared_ptr<GlobalOptions> options;
  std::function<void(Job&)> work;
  bool stays_local = false;
  bool uses_buffers = false;
  bool runs_user_code = false;
};

/// Does it on a device that stays open, for the server whose process that is. It throws what the job does.
ExitCode run_order(const Order& order, const Invocation& call, Runtime& runtime, pid_t server);

using Interpreter = std::function<Order(const std::vector<std::string>&, const Invocation&)>;

/// What the server's jobs share: the device, which is opened again if it is lost, and the named buffers. Thread-safe.
class Host {
 public:
  /// Opens the device, or throws.
  Host(ContextOptions options, const Invocation& server, Log& log);

  /// Empty if it can do the order as its client would.
  std::string objection(const Order& order, const Invocation& call) const;

  ExitCode run(const Order& order, const Forwarded& job);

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
