#include <thread>
#include <utility>

#include "gpu/kernels.hpp"
#include "support/check.hpp"
#include "support/device.hpp"
#include "support/faults.hpp"

namespace gpuc::test {
namespace {

using Word = std::uint32_t;

TEST_SUITE("device") {
  TEST_CASE("random steps on shared tensors behave as if run in order") {
    constexpr std::size_t size = 5000;
    const Context gpu = shared_gpu();
    const Kernel kernel = gpu.compile(affine_source);
    std::vector<std::vector<Word>> expected;
    std::vector<Tensor> tensors;
    tensors.reserve(4);
    for (unsigned i = 0; i < 4; ++i) tensors.push_back(gpu.upload(expected.emplace_back(random_words(size, i))));

    std::mt19937 random(7);
    Batch batch = gpu.batch();
    for (int step = 0; step < 400; ++step) {
      const std::size_t from = random() % 4;
      const std::size_t to = (from + 1 + random() % 3) % 4;
      const auto word = static_cast<Word>(random() | 1);
      if (const auto choice = random() % 20; choice == 0) {
        batch.fill(tensors[to], word);
        expected[to].assign(size, word);
      } else if (choice < 4) {
        batch.copy(tensors[from], tensors[to]);
        expected[to] = expected[from];
      } else {
        batch.dispatch(kernel, {tensors[from], tensors[to]}, {.threads = size, .push = word});
        expected[to] = affine(expected[from], word);
      }
      if (random() % 3 == 0) std::exchange(batch, gpu.batch()).submit();
      if (step % 50 == 49) {
        std::exchange(batch, gpu.batch()).submit();
        CHECK(tensors[to].download<Word>() == expected[to]);
        tensors[from].write(bytes_of(std::span(expected[from] = random_words(size, word))));
      }
    }
    for (std::size_t i = 0; i < 4; ++i) CHECK(tensors[i].download<Word>() == expected[i]);
  }

  TEST_CASE("the validation layer would notice a missing barrier") {
    if (!validating()) return skip("validation is off");
    {
      const Context gpu(device_options());
      const Kernel kernel = gpu.compile(affine_source);
      const Tensor x = gpu.upload(random_words(64));
      const Tensor y = gpu.tensor<Word>({64});
      const Fault fault(Fault::Kind::NoBarriers);
      gpu.batch().fill(x, 1).dispatch(kernel, {x, y}, {.threads = 64, .push = Word{1}}).submit().wait();
    }
    const std::vector<std::string> messages = take_validation_messages();
    REQUIRE(!messages.empty());
    CHECK(messages[0] == Holding{"READ_AFTER_WRITE"});
  }

  TEST_CASE("submitted work keeps its tensors, kernel and device alive") {
    const std::vector<Word> values = random_words(100000);
    std::optional<Tensor> result;
    {
      const Context gpu(device_options());
      result = gpu.tensor<Word>({values.size()});
      gpu.dispatch(gpu.compile(affine_source), {gpu.upload(values), *result},
                   {.threads = values.size(), .push = Word{3}});
      // Were the input back in the pool, this would take its memory.
      gpu.batch().fill(gpu.tensor<Word>({values.size()}), 0).submit();
    }
    CHECK(result->download<Word>() == affine(values, 3));
  }

  TEST_CASE("a batch can be submitted again") {
    const Context gpu = shared_gpu();
    const std::vector<Word> values = random_words(300);
    const Tensor x = gpu.upload(values);
    const Tensor y = gpu.tensor<Word>(x.shape());
    Batch batch = gpu.batch();
    batch.dispatch(gpu.compile(affine_source), {x, y}, {.threads = x.size(), .push = Word{5}}).copy(y, x);
    std::vector<Word> expected = values;
    for (int i = 0; i < 150; ++i) {
      batch.submit();
      expected = affine(expected, 5);
    }
    const Event last = gpu.batch().submit();
    last.wait();
    CHECK(last.done());
    CHECK(x.download<Word>() == expected);
  }

  TEST_CASE("threads share a Context") {
    const Context gpu = shared_gpu();
    std::vector<std::jthread> threads;
    threads.reserve(6);
    for (Word scale = 1; scale <= 6; ++scale) {
      threads.emplace_back([&gpu, scale] {
        for (unsigned round = 0; round < 20; ++round) {
          const std::vector<Word> values = random_words(1000 + round * scale, scale);
          const Tensor y = gpu.tensor<Word>({values.size()});
          gpu.dispatch(gpu.compile(affine_source), {gpu.upload(values), y}, {.threads = y.size(), .push = scale});
          CHECK(y.download<Word>() == affine(values, scale));
        }
      });
    }
  }

  TEST_CASE("a timed batch reports device time, with or without timestamps") {
    for (const Context& gpu : {shared_gpu(), minimal_gpu()}) {
      const Tensor x = gpu.upload(random_words(1 << 20));
      const Tensor y = gpu.tensor<Word>(x.shape());
      Batch batch = gpu.batch();
      batch.dispatch(gpu.compile(affine_source), {x, y}, {.threads = x.size(), .push = Word{1}}).copy(y, x);
      CHECK(error_of([&] { batch.submit().device_ms(); }) == Holding{"timed"});
      const Stopwatch watch;
      const Event event = batch.timed().submit();
      CHECK(event.timings().size() == (gpu.info().timestamps ? 2 : 1));
      CHECK(event.device_ms() > 0);
      CHECK(event.device_ms() <= watch.elapsed_ms());
      const Stopwatch second_watch;
      const Event whole = batch.timed_as_whole().submit();
      CHECK(whole.timings().size() == 1);
      CHECK(whole.device_ms() > 0);
      CHECK(whole.device_ms() <= second_watch.elapsed_ms());
    }
  }

  TEST_CASE("a lost device stays lost") {
    const Context gpu(device_options());
    const Tensor x = gpu.upload(random_words(10));
    {
      const Fault fault(Fault::Kind::LostDevice);
      CHECK(error_of([&] { gpu.batch().fill(x, 0).submit(); }, ErrorKind::Device) == Holding{"device was lost"});
    }
    CHECK(error_of([&] { x.download<Word>(); }, ErrorKind::Device) == Holding{"device was lost"});
  }
}

}  // namespace
}  // namespace gpuc::test
