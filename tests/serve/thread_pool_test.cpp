#include "serve/thread_pool.hpp"

#include <atomic>
#include <latch>
#include <set>

#include <unistd.h>

#include "support/check.hpp"

namespace gpuc::test {
namespace {

TEST_CASE("a pool runs any number of tasks at once, and waits for them as it ends") {
  constexpr int count = 100;
  std::atomic<int> finished = 0;
  std::latch first_round(count);
  std::latch second_round(count);
  {
    serve::ThreadPool pool;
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

TEST_CASE("a pool reuses its threads") {
  constexpr std::size_t count = 1000;
  std::set<pid_t> threads;
  std::atomic<std::size_t> finished = 0;
  serve::ThreadPool pool;
  for (std::size_t i = 0; i < count; ++i) {
    pool.start([&] {
      threads.insert(gettid());
      ++finished;
    });
    while (finished == i) std::this_thread::yield();
  }
  CHECK(threads.size() < count / 4);
}

}  // namespace
}  // namespace gpuc::test
