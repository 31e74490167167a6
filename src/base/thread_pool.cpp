#include "base/thread_pool.hpp"

#include <chrono>
#include <utility>

namespace gpuc {
namespace {

thread_local ThreadPool* pool_of_this_thread = nullptr;

}  // namespace

// A task may start others, so the workers stay until all have ended.
ThreadPool::~ThreadPool() {
  std::unique_lock lock(mutex_);
  task_ended_.wait(lock, [this] { return unfinished_ == 0; });
}

std::future<void> ThreadPool::start(std::function<void()> task) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(workers_, [](const Worker& worker) { return worker.has_ended || !worker.thread.joinable(); });
  if (waiting_.size() == idle_) {
    Worker& worker = workers_.emplace_back();
    worker.thread = std::jthread([this, &worker](const std::stop_token& stop) { work(stop, worker); });
    ++idle_;
  }
  waiting_.push_back({std::move(task), {}});
  ++unfinished_;
  has_task_.notify_one();
  return waiting_.back().done.get_future();
}

void ThreadPool::work(const std::stop_token& stop, Worker& self) {
  // An idle thread keeps its stack, so most of those that a burst of work needed end soon after it.
  constexpr std::size_t always_kept = 64;
  constexpr std::chrono::seconds longest_wait(10);

  pool_of_this_thread = this;
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested()) {
    if (!has_task_.wait_for(lock, stop, longest_wait, [this] { return !waiting_.empty(); })) {
      if (idle_ > always_kept) break;
      continue;
    }
    Task task = std::move(waiting_.front());
    waiting_.pop_front();
    --idle_;
    lock.unlock();
    std::exchange(task.run, nullptr)();
    lock.lock();
    ++idle_;
    --unfinished_;
    task.done.set_value();
    task_ended_.notify_all();
  }
  --idle_;
  self.has_ended = true;
}

HelperThread::HelperThread(std::function<void()> task)
    : done_(pool_of_this_thread ? pool_of_this_thread->start(std::move(task))
                                : std::async(std::launch::async, std::move(task))) {}

HelperThread::~HelperThread() {
  if (done_.valid()) done_.wait();
}

}  // namespace gpuc
