#include "base/parallel.hpp"

#include <atomic>
#include <vector>

#include "base/fail.hpp"
#include "support/check.hpp"

namespace gpuc::test {
namespace {

TEST_CASE("parallel ranges cover each item once") {
  std::vector<std::atomic<int>> visits(1003);
  parallel_ranges(visits.size(), 10, 5, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) ++visits[i];
  });
  for (const std::atomic<int>& count : visits) CHECK(count == 1);
}

TEST_CASE("a failure in parallel work reaches the caller, and stops the rest") {
  std::atomic<std::size_t> started = 0;
  const auto work = [&](std::size_t) {
    ++started;
    fail("broken");
  };
  CHECK(error_of([&] { parallel_for(1000, 4, work); }) == "broken");
  CHECK(started <= 4);
}

}  // namespace
}  // namespace gpuc::test
