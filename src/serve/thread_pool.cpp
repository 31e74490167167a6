#include "serve/thread_pool.hpp"

#include <utility>

namespace gpuc::serve {

void ThreadPool::start(std::function<void()> task) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(workers_, [](const Worker& worker) { return worker.has_ended || !worker.thread.joinable(); });
  if (tasks_.size() < idle_) {
    tasks_.push_back(std::move(task));
    has_task_.notify_one();
    return;
  }
  Worker& worker = workers_.emplace_back();
  worker.thread = std::jthread([this, &worker, first = std::move(task)](const std::stop_token& stop) mutable {
    work(std::move(first), stop, worker);
  });
}

void ThreadPool::work(std::function<void()> task, const std::stop_token& stop, Worker& self) {
  // An idle thread keeps its stack, so those of a burst of clients do not all stay.
  constexpr std::size_t most_idle = 64;
  while (task) {
    std::exchange(task, nullptr)();
    std::unique_lock lock(mutex_);
    if (idle_ < most_idle) {
      ++idle_;
      if (has_task_.wait(lock, stop, [this] { return !tasks_.empty(); })) {
        task = std::move(tasks_.front());
        tasks_.pop_front();
      }
      --idle_;
    }
    self.has_ended = !task;
  }
}

}  // namespace gpuc::serve
