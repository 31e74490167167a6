#pragma once

#include <mutex>

#include "runtime/buffer_store.hpp"
#include "runtime/exit_code.hpp"
#include "serve/forwarded.hpp"

namespace gpuc::serve {

/// The server's side of worker.hpp. Workers are started when they are wanted, and a few are kept. Thread-safe.
class WorkerPool {
 public:
  /// Each is given the device of `options`, and the server's environment.
  WorkerPool(const ContextOptions& options, std::size_t device_index, const Invocation& server);

  /// Has a worker do the job, whose buffers are in `buffers` on `gpu`. If the job is cancelled, or crashes, the worker
  /// goes with it.
  ExitCode run(const Forwarded& job, BufferStore& buffers, const std::function<Context()>& gpu);

  /// The cache hits and misses of the workers' compilations.
  Context::Usage usage() const;

 private:
  class Worker {
   public:
    Worker(const std::vector<std::string>& words, const std::vector<std::string>& environment, int log);
    Worker(const Worker&) = delete;
    Worker& operator=(const Worker&) = delete;
    ~Worker() { end(); }

    /// Gives the signal that ended it, or 0.
    int end();

    Descriptor socket;
    Context::Usage usage;

   private:
    pid_t pid_ = 0;
  };

  std::unique_ptr<Worker> take_idle();
  void keep(std::unique_ptr<Worker> worker, const Context::Usage& usage);

  std::vector<std::string> words_;
  std::vector<std::string> environment_;
  int log_;
  mutable std::mutex mutex_;
  std::vector<std::unique_ptr<Worker>> idle_;
  Context::Usage usage_;
};

}  // namespace gpuc::serve
