#include "shader/memo.hpp"

#include <semaphore>
#include <thread>

#include "support/check.hpp"

namespace gpuc::test {
namespace {

auto making(int value) {
  return [value](const Memo<int>::Pointer& known) { return known ? known : std::make_shared<const int>(value); };
}

TEST_CASE("a memo computes each value once, and a slow one blocks no other key") {
  Memo<int> memo;
  std::binary_semaphore started(0);
  std::binary_semaphore may_finish(0);
  const std::jthread slow([&] {
    memo.get(Digest().add("slow"), [&](const Memo<int>::Pointer& known) {
      started.release();
      may_finish.acquire();
      return making(1)(known);
    });
  });
  started.acquire();
  CHECK(*memo.get(Digest().add("quick"), making(2)) == 2);
  may_finish.release();
  CHECK(*memo.get(Digest().add("slow"), making(3)) == 1);
}

TEST_CASE("a full memo evicts only values that are not in use") {
  Memo<int> memo;
  const auto held = memo.get(Digest().add("held"), making(1));
  for (std::uint64_t i = 0; i < 1000; ++i) memo.get(Digest().add(i), making(2));
  CHECK(*memo.get(Digest().add("held"), making(3)) == 1);
  CHECK(*memo.get(Digest().add(std::uint64_t{0}), making(3)) == 3);
}

}  // namespace
}  // namespace gpuc::test
