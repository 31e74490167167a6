#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <list>
#include <mutex>
#include <thread>

namespace gpuc::serve {

/// Starts each task at once, on an idle thread or else a new one. Threads are reused because NVIDIA's driver keeps
/// about 300 bytes for each thread that has ever called it. Destroying the pool waits for its tasks.
class ThreadPool {
 public:
  /// The task must not throw. This throws std::system_error if a thread is needed and there is none to be had.
  void start(std::function<void()> task);

 private:
  struct Worker {
    bool has_ended = false;
    std::jthread thread = {};
  };

  void work(std::function<void()> task, const std::stop_token& stop, Worker& self);

  std::mutex mutex_;
  std::condition_variable_any has_task_;
  std::deque<std::function<void()>> tasks_;  ///< Never more than there are idle threads.
  std::size_t idle_ = 0;
  std::list<Worker> workers_;  ///< Last, so that they end first.
};

}  // namespace gpuc::serve
