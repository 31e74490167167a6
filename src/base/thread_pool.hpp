#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <list>
#include <mutex>
#include <thread>
#include <utility>

// NVIDIA's driver keeps about 300 bytes for each thread that has ever called it. So a process that serves many jobs
// must reuse its threads.

namespace gpuc {

/// Starts each task at once, on an idle thread or else a new one. Destroying the pool waits for its tasks. Thread-safe.
class ThreadPool {
 public:
  ThreadPool() = default;
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  /// The task must not throw. The future is ready once the task has ended and its thread is free for another.
  /// Throws std::system_error if a thread is needed and cannot be started.
  std::future<void> start(std::function<void()> task);

 private:
  struct Task {
    std::function<void()> run;
    std::promise<void> done;
  };
  struct Worker {
    bool has_ended = false;
    std::jthread thread = {};
  };

  void work(const std::stop_token& stop, Worker& self);

  std::mutex mutex_;
  std::condition_variable_any has_task_;
  std::condition_variable task_ended_;
  std::deque<Task> waiting_;  ///< Never more than there are idle threads.
  std::size_t idle_ = 0;
  std::size_t unfinished_ = 0;
  std::list<Worker> workers_;  ///< Last, so that they end first.
};

/// Runs a task beside the calling thread: in the caller's ThreadPool if it runs in one, and otherwise on a new thread.
/// Destroying it waits for the task.
class HelperThread {
 public:
  /// The task must not throw. Throws std::system_error if no thread can be started.
  explicit HelperThread(std::function<void()> task);
  HelperThread(HelperThread&&) = default;
  HelperThread& operator=(HelperThread&&) = delete;
  ~HelperThread();

 private:
  std::future<void> done_;
};

/// As std::async, but on a HelperThread. Destroying it waits for the task.
template <class Result>
class HelperTask {
 public:
  /// Throws std::system_error if no thread can be started.
  explicit HelperTask(std::function<Result()> task)
      : task_(std::move(task)), result_(task_.get_future()), thread_([this] { task_(); }) {}
  HelperTask(const HelperTask&) = delete;
  HelperTask& operator=(const HelperTask&) = delete;

  /// Waits for the task, and rethrows what it threw. Call it at most once.
  Result get() { return result_.get(); }

 private:
  std::packaged_task<Result()> task_;
  std::future<Result> result_;
  HelperThread thread_;  ///< Last, so that it ends first.
};

}  // namespace gpuc
