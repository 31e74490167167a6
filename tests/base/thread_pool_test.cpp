#include "base/thread_pool.hpp"

#include <atomic>
#include <latch>
#include <set>

#include <unistd.h>

#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "support/check.hpp"

namespace gpuc::test {
namespace {

TEST_CASE("a pool runs any number of tasks at once, and waits for them as it ends") {
  constexpr int count = 100;
  std::atomic<int> finished = 0;
  std::latch first_round(count);
  std::latch second_round(count);
  {
    ThreadPool pool;
    for (std::latch* all_started : {&first_round, &second_round}) {
      for (int i = 0; i < count; ++i) {
        pool.start([all_started, &finished] {
          all_started->arrive_and_wait();
          ++finished;
        });
      }
      all_started->wait();
    }
  }
  CHECK(finished == 2 * count);
}

TEST_CASE("a pool reuses its threads, for its tasks and for their helpers") {
  std::mutex mutex;
  std::set<pid_t> threads;
  std::latch* all_started = nullptr;
  const auto note_thread = [&](std::size_t /*index*/) {
    all_started->arrive_and_wait();
    const std::scoped_lock lock(mutex);
    threads.insert(gettid());
  };
  constexpr std::size_t at_once = 3;
  ThreadPool pool;
  for (int round = 0; round < 200; ++round) {
    std::latch latch(at_once);
    all_started = &latch;
    pool.start([&] { parallel_for(at_once, at_once, note_thread); }).wait();
  }
  CHECK(threads.size() == at_once);
}

TEST_CASE("a helper task runs on another thread, and gives its result or its error") {
  CHECK(HelperTask<pid_t>(gettid).get() != gettid());
  HelperTask<void> failing([] { fail("no luck"); });
  CHECK(error_of([&] { failing.get(); }) == "no luck");
}

}  // namespace
}  // namespace gpuc::test
