#include <algorithm>
#include <numeric>

#include "gpu/kernels.hpp"
#include "support/check.hpp"
#include "support/device.hpp"
#include "support/files.hpp"

namespace gpuc::test {
namespace {

using Word = std::uint32_t;

// Each invocation adds its own index, plus one, to its element: a second visit or a wrong id shows.
constexpr std::string_view visit_source = R"(
layout(local_size_x = 2) in;
layout(binding = 0) buffer Marks { uint marks[]; };
void main() {
  uint i = gl_GlobalInvocationID.y * gl_NumWorkGroups.x * 2 + gl_GlobalInvocationID.x;
  if (gl_WorkGroupID.x == gl_GlobalInvocationID.x / 2 && i < marks.length()) atomicAdd(marks[i], i + 1);
})";

std::size_t count_stages(const Profiler& profiler, std::string_view name) {
  return static_cast<std::size_t>(std::ranges::count(profiler.spans(), name, &Profiler::Span::name));
}

TEST_SUITE("device") {
  TEST_CASE("every workgroup runs once, past the device's count too") {
    const Context gpu = minimal_gpu();
    for (const Extent& groups : {Extent(65535), Extent(65536), Extent(131070), Extent(140001, 2), Extent(3, 70000)}) {
      CAPTURE(groups.axes[0]);
      const Tensor marks = gpu.tensor<Word>({2 * groups.axes[0] * groups.axes[1]});
      gpu.batch().fill(marks, 0).dispatch(gpu.compile(visit_source), {marks}, {.groups = groups}).submit();
      std::vector<Word> expected(marks.size());
      std::iota(expected.begin(), expected.end(), 1U);
      CHECK(marks.download<Word>() == expected);
    }
    const Tensor marks = gpu.upload(std::vector<Word>{9});
    gpu.dispatch(gpu.compile(visit_source), {marks}, {.threads = 0});
    CHECK(marks.download<Word>()[0] == 9);
    CHECK(error_of([&] { gpu.dispatch(gpu.compile(visit_source), {marks}, {.groups = Extent(70000, 70000)}); }) ==
          Holding{"too large"});
  }

  TEST_CASE("constants, defines, uniforms and built-in includes reach the kernel") {
    const Context gpu = shared_gpu();
    const Kernel kernel =
        gpu.compile(R"(
      #include "common/colour.glsl"
      layout(local_size_x_id = 0) in;
      layout(constant_id = 0) const uint THREADS = 1;
      layout(constant_id = 1) const float SCALE = 1;
      layout(constant_id = 2) const bool NEGATE = false;
      layout(binding = 3) uniform Base { float base; };
      layout(binding = 7) writeonly buffer Y { float y[]; };
      void main() { y[gl_LocalInvocationID.x] = (NEGATE ? -SCALE : SCALE) * gl_LocalInvocationID.x + base + SHIFT; })",
                    {.defines = {{"SHIFT", "100"}}, .constants = {{"THREADS", 3U}, {"SCALE", 2.5F}, {"NEGATE", true}}});
    const Tensor y = gpu.tensor<float>({3});
    gpu.dispatch(kernel, {gpu.upload(std::vector{1000.0F}), y}, {.groups = 1});
    CHECK(kernel.workgroup_size()[0] == 3);
    CHECK(y.download<float>() == std::vector{1100.0F, 1097.5F, 1095.0F});
  }

  TEST_CASE("a workgroup takes the default of the constant that shares its id") {
    const Context gpu = shared_gpu();
    const Kernel kernel = gpu.compile(R"(
      layout(local_size_x_id = 2) in;
      layout(constant_id = 2) const uint THREADS = 3;
      layout(binding = 0) writeonly buffer Y { uint y[]; };
      void main() { y[gl_LocalInvocationID.x] = 10 * THREADS + gl_WorkGroupSize.x; })");
    const Tensor y = gpu.tensor<std::uint32_t>({3});
    gpu.dispatch(kernel, {y}, {.groups = 1});
    CHECK(kernel.workgroup_size()[0] == 3);
    CHECK(y.download<std::uint32_t>() == std::vector{33U, 33U, 33U});
  }

  TEST_CASE("a dispatch that does not suit its kernel is refused, with the reason") {
    const Context gpu = minimal_gpu();
    const Kernel kernel = gpu.compile(affine_source);
    const Tensor x = gpu.tensor<Word>({256});
    const Launch launch{.threads = 1, .push = Word{1}};
    const auto refusal = [&](const std::vector<Tensor>& tensors, const Launch& how) {
      return error_of([&] { gpu.dispatch(kernel, tensors, how); });
    };
    CHECK(refusal({x}, launch) == Holding{"takes 2 buffers (X, Y), but got 1"});
    CHECK(refusal({x, x}, {.threads = 1}) == Holding{"4 bytes of push constants"});
    CHECK(refusal({x, x}, {.push = Word{1}}) == Holding{"either threads or groups"});
    CHECK(refusal({x, x.slice(1, 4)}, launch) == Holding{"not a multiple of 256"});
    CHECK(refusal({x, gpu.tensor<Word>({(1U << 25) + 1})}, launch) == Holding{"binds at most 128 MiB"});
    CHECK(error_of([&] { shared_gpu().dispatch(kernel, {x, x}, launch); }) == Holding{"another Context"});
    CHECK(error_of([&] { gpu.compile(affine_source, {.constants = {{"N", 1U}}}); }) == Holding{"no constant 'N'"});
    CHECK(error_of([&] { gpu.compile("layout(local_size_x = 129) in; void main() {}"); }) ==
          Holding{"128 invocations"});
  }

  TEST_CASE("a warm cache never starts the compiler, and a damaged one does no harm") {
    const TemporaryFolder cache;
    const std::vector<Word> values = random_words(100);
    const auto compilations = [&] {
      ContextOptions options = device_options();
      options.cache_folder = cache.root();
      options.profiler = std::make_shared<Profiler>();
      const Context gpu(options);
      const Tensor y = gpu.tensor<Word>({values.size()});
      gpu.dispatch(gpu.compile(affine_source), {gpu.upload(values), y}, {.threads = y.size(), .push = Word{9}});
      CHECK(y.download<Word>() == affine(values, 9));
      return count_stages(*options.profiler, "compile GLSL");
    };
    CHECK(compilations() == 1);
    CHECK(cache.files().size() == 2);
    CHECK(compilations() == 0);
    for (const std::string& name : cache.files()) cache.write(name, cache.read(name).substr(0, 40));
    CHECK(compilations() == 1);
    for (const std::string& name : cache.files()) {
      std::string entry = cache.read(name);
      entry[entry.size() / 2] ^= 4;
      cache.write(name, entry);
    }
    CHECK(compilations() == 1);
    CHECK(compilations() == 0);
  }
}

}  // namespace
}  // namespace gpuc::test
