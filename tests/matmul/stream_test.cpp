// Products that exceed a limit of the device, and so are split into blocks.

#include "matmul/stream.hpp"

#include <algorithm>

#include <unistd.h>

#include "base/checked.hpp"
#include "base/parallel.hpp"
#include "base/thread_pool.hpp"
#include "matmul/matrix.hpp"
#include "support/check.hpp"
#include "support/device.hpp"
#include "support/faults.hpp"

namespace gpuc::test {
namespace {

using enum DType;

Array ones(const Shape& shape) {
  Array array(F32, shape);
  std::ranges::fill(array.values<float>(), 1);
  return array;
}

bool all_equal(const Array& array, float wanted) {
  return std::ranges::all_of(array.values<float>(), [&](float value) { return value == wanted; });
}

const matmul::KernelEntry& usual_kernel(const Context& gpu, const Operands& operands) {
  return matmul::default_kernel(gpu, operands.a.dtype(), operands.dims);
}

TEST_SUITE("device") {
  TEST_CASE("a sum of 100,000 terms loses none, in any kernel") {
    Operands operands(ones({1, 100000}), ones({100000, 1}));
    for (const matmul::KernelEntry* kernel : kernels_for(shared_gpu(), F32)) {
      operands.multiply(shared_gpu(), *kernel);
      CHECK_MESSAGE(all_equal(operands.c, 100000), kernel->name);
    }
  }

  TEST_CASE("a side may need more workgroups than one axis has [slow]") {
    constexpr std::size_t many = 2703360;
    for (const bool wide : {true, false}) {
      Operands operands(ones({wide ? 1 : many, 4}), ones({4, wide ? many : 1}));
      const Context gpu = minimal_gpu();
      for (const matmul::KernelEntry* kernel : {&usual_kernel(gpu, operands), &matmul::plain_kernel()}) {
        operands.multiply(gpu, *kernel);
        CHECK_MESSAGE(all_equal(operands.c, 4), kernel->name);
      }
    }
  }

  TEST_CASE("a batch may need more workgroups than one axis has") {
    Random random(8);
    Operands operands(small_integers(F32, {70000, 3, 3}, random), small_integers(F32, {70000, 3, 3}, random));
    operands.multiply(minimal_gpu(), usual_kernel(minimal_gpu(), operands));
    CHECK(operands.error() == 0);
  }

  TEST_CASE("a result is right on both sides of byte 2^32 [slow]") {
    if (narrow<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)) < 7 * gibibyte)
      return skip("it needs 7 GiB of memory");
    const auto counting = [](std::size_t at) { return static_cast<double>(at % 1021 + 1); };
    // Software gets it in tiles that the host places. It is far quicker with this kernel, and with fewer, wider cells.
    const bool is_software = shared_gpu().info().type == DeviceType::Software;
    const DType type = is_software ? F64 : F32;
    const std::size_t columns = 128 * kibibyte / size_of(type);
    Operands operands(array_of(type, {32769, 1}, counting), array_of(type, {1, columns}, counting));
    matmul::Runner runner(shared_gpu(),
                          is_software ? *matmul::kernel_named("coalesced") : usual_kernel(shared_gpu(), operands), type,
                          operands.dims);
    matmul::multiply_on_device(runner, operands.product());
    const std::size_t size = element_count(operands.c.shape());
    std::size_t wrong = 0;
    for (std::size_t at = 0; at < size; at += at < size - 100000 ? 4099 : 1) {
      const double got = is_software ? operands.c.values<double>()[at] : operands.c.values<float>()[at];
      if (got != counting(at / columns) * counting(at % columns)) ++wrong;
    }
    CHECK(wrong == 0);
  }

  TEST_CASE("a product larger than the memory allowed is streamed") {
    ContextOptions options = device_options();
    options.max_memory = 512 * kibibyte;
    const Context gpu(options);
    Random random(9);
    for (const auto& [name, type] :
         {std::pair("plain", F32), std::pair("split", F32), std::pair("tensor", I8), std::pair("dot", F64)}) {
      const matmul::KernelEntry& kernel = *matmul::kernel_named(name);
      if (!kernel.why_unavailable(gpu.info(), type).empty()) continue;
      const std::size_t n = kernel.grain == matmul::Grain::Lanes ? 1 : 211;
      Operands operands(any_values(type, {301, 901}, random), any_values(type, {901, n}, random));
      CHECK(matmul::Runner(gpu, kernel, type, operands.dims).plan().block != operands.dims);
      CHECK(operands.multiply(gpu, kernel) == name);
      CHECK_MESSAGE(operands.error() <= (type == F32 ? 1e-5 : 1e-14), name);
    }
    Operands batch(any_values(F32, {33, 35}, random), any_values(F32, {101, 35, 37}, random));
    batch.multiply(gpu, matmul::plain_kernel());
    CHECK(batch.error() <= 1e-5);
  }

  TEST_CASE("transfers of row blocks overlap with the kernels, on a transfer queue if the device has one") {
    ContextOptions options = device_options();
    options.transfer_queue = true;
    const Context gpu(options);
    Random random(13);
    Operands operands(small_integers(F32, {8300, 3}, random), small_integers(F32, {3, 4100}, random));
    operands.multiply(gpu, matmul::plain_kernel());
    const auto a = operands.a.values<float>();
    const auto b = operands.b.values<float>();
    const auto c = operands.c.values<float>();
    std::size_t wrong = 0;
    for (std::size_t at = 0; at < c.size(); ++at) {
      float sum = 0;
      for (std::size_t d = 0; d < 3; ++d) sum += a[at / 4100 * 3 + d] * b[d * 4100 + at % 4100];
      if (c[at] != sum) ++wrong;
    }
    CHECK(wrong == 0);
  }

  TEST_CASE("streamed products in a thread pool reuse its threads") {
    ContextOptions options = device_options();
    options.max_memory = 512 * kibibyte;
    const Context gpu(options);
    Operands operands(ones({901, 5}), ones({5, 211}));
    REQUIRE(matmul::Runner(gpu, matmul::plain_kernel(), F32, operands.dims).plan().block != operands.dims);
    // An upload and a download run beside the product, each with its helpers.
    const std::size_t most_at_once = 1 + 2 * available_threads();
    const std::size_t before = threads_seen_by_driver();
    ThreadPool pool;
    for (std::size_t round = 0; round <= most_at_once; ++round)
      pool.start([&] { CHECK_NOTHROW(operands.multiply(gpu, matmul::plain_kernel())); }).wait();
    CHECK(all_equal(operands.c, 5));
    CHECK(threads_seen_by_driver() - before <= most_at_once);
  }

  TEST_CASE("a product can be cancelled") {
    Operands operands(ones({33, 33}), ones({33, 33}));
    const std::stop_source source;
    source.request_stop();
    matmul::Runner runner(shared_gpu(), matmul::plain_kernel(), F32, operands.dims, {}, {source.get_token()});
    CHECK(error_of([&] { matmul::multiply_on_device(runner, operands.product()); }, ErrorKind::Cancelled) !=
          "(no error)");
  }
}

}  // namespace
}  // namespace gpuc::test
