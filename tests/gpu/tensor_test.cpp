#include "base/checked.hpp"
#include "gpu/kernels.hpp"
#include "gpu/window.hpp"
#include "support/check.hpp"
#include "support/device.hpp"
#include "support/faults.hpp"

namespace gpuc::test {
namespace {

using Word = std::uint32_t;

Bytes random_bytes(std::size_t count) {
  const std::vector<Word> words = random_words(count / 4 + 1);
  return to_bytes(bytes_of(std::span(words)).first(count));
}

TEST_SUITE("device") {
  TEST_CASE("upload and download round-trip, at any size") {
    for (const std::size_t size : {0UL, 1UL, 3UL, 255UL, 4 * mebibyte, 17 * mebibyte + 1}) {
      CAPTURE(size);
      const Bytes bytes = random_bytes(size);
      CHECK(shared_gpu().upload(bytes).download<std::uint8_t>() == bytes);
    }
  }

  TEST_CASE("a slice reaches its own elements and no others") {
    const Context gpu = shared_gpu();
    std::vector<Word> expected = random_words(1000);
    const Tensor all = gpu.upload(expected);
    const std::vector<Word> part = random_words(100, 2);
    gpu.dispatch(gpu.compile(affine_source), {gpu.upload(part), all.slice(128, 100)},
                 {.threads = 500, .push = Word{7}});
    gpu.batch().fill(all.slice(999, 1), 42).submit();
    std::ranges::copy(affine(part, 7), expected.begin() + 128);
    expected[999] = 42;
    CHECK(all.download<Word>() == expected);
    CHECK(error_of([&] { all.slice(901, 100); }) == Holding{"does not fit"});
  }

  TEST_CASE("a window moves a rectangle of a larger array") {
    const Window window{.first = 3 * 1001 + 17, .rows = 6000, .width = 777, .stride = 1001};
    const Bytes array = random_bytes(std::size_t{6010} * 1001);
    const Tensor tensor = shared_gpu().tensor<std::uint8_t>({window.bytes()});
    upload_window(array, window, tensor);
    Bytes returned(array.size());
    download_window(tensor, window, returned);
    std::size_t wrong = 0;
    for (std::size_t i = 0; i < array.size(); ++i) {
      const bool inside = i / 1001 >= 3 && i / 1001 < 6003 && i % 1001 >= 17 && i % 1001 < 17 + 777;
      wrong += returned[i] != (inside ? array[i] : 0) ? 1U : 0U;
    }
    CHECK(wrong == 0);
    CHECK(error_of([&] { upload_window(ByteView(array).first(100000), window, tensor); }) == Holding{"outside"});
  }

  TEST_CASE("misuse of a tensor is named") {
    const Context gpu = shared_gpu();
    const Tensor x = gpu.tensor<float>({4, 8});
    CHECK(error_of([&] { x.download<Word>(); }) == Holding{"f32 cannot be read as u32"});
    CHECK(error_of([&] { x.write(Bytes(5)); }) == Holding{"holds 128 bytes, not 5"});
    CHECK(error_of([&] { gpu.batch().copy(x, x.slice(0, 4)); }) == Holding{"128 bytes into 16"});
    CHECK(error_of([&] { gpu.batch().copy(x.slice(0, 8), x.slice(4, 8)); }) == Holding{"overlapping"});
    CHECK(error_of([&] { minimal_gpu().batch().fill(x, 0); }) == Holding{"another Context"});
    CHECK(error_of([&] { gpu.tensor<float>({1UL << 40, 1UL << 40}); }) == Holding{"too large"});
    CHECK(error_of([&] { gpu.tensor<float>({1UL << 45}); }) == Holding{"largest buffer"});
  }

  TEST_CASE("memory is pooled, and capped") {
    ContextOptions options = device_options();
    options.max_memory = mebibyte;
    const Context gpu(options);
    const std::vector<Word> values = random_words(150000);
    CHECK(gpu.upload(values).download<Word>() == values);

    const Fault fault(Fault::Kind::NoDeviceMemory);
    const Tensor reused = gpu.upload(values);
    CHECK(reused.download<Word>() == values);
    CHECK(error_of([&] { gpu.upload(values); }) == Holding{"the limit is 1 MiB"});
    CHECK(error_of([&] { gpu.tensor<Word>({1}); }) == Holding{"out of device memory"});
    CHECK(gpu.memory_budget() < mebibyte);
  }
}

}  // namespace
}  // namespace gpuc::test
