#include "base/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <system_error>
#include <thread>
#include <vector>

#include <sched.h>

#include "base/checked.hpp"
#include "base/thread_pool.hpp"

namespace gpuc {

std::size_t available_threads() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return static_cast<std::size_t>(CPU_COUNT(&cores));
  return std::max(1U, std::thread::hardware_concurrency());
}

void parallel_for(std::size_t count, std::size_t threads, const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  std::atomic<bool> failed = false;
  std::exception_ptr failure;
  const auto run_tasks = [&] {
    try {
      for (std::size_t i = next++; i < count && !failed; i = next++) work(i);
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  };
  std::vector<HelperThread> helpers;
  while (helpers.size() + 1 < std::min(count, threads)) {
    try {
      helpers.emplace_back(run_tasks);
    } catch (const std::system_error&) {
      break;  // At the limit on threads, those we have do the work.
    }
  }
  run_tasks();
  helpers.clear();
  if (failure) std::rethrow_exception(failure);
}

void parallel_ranges(std::size_t count, std::size_t grain, std::size_t threads,
                     const std::function<void(std::size_t, std::size_t)>& work) {
  parallel_for(ceil_div(count, grain), threads,
               [&](std::size_t i) { work(i * grain, std::min(count, (i + 1) * grain)); });
}

void parallel_in_order(std::size_t count, std::size_t threads,
                       const std::function<std::function<void()>(std::size_t)>& work) {
  std::mutex mutex;
  std::condition_variable turn_changed;
  std::size_t turn = 0;
  bool failed = false;
  parallel_for(count, threads, [&](std::size_t i) {
    std::unique_lock lock(mutex, std::defer_lock);
    try {
      const std::function<void()> finish = work(i);
      lock.lock();
      turn_changed.wait(lock, [&] { return turn == i || failed; });
      if (!failed) finish();
      ++turn;
      turn_changed.notify_all();
    } catch (...) {
      if (!lock) lock.lock();
      failed = true;
      turn_changed.notify_all();
      throw;
    }
  });
}

}  // namespace gpuc
