#include "gpu/kernels.hpp"
#include "support/check.hpp"
#include "support/device.hpp"

namespace gpuc::test {
namespace {

TEST_SUITE("device") {
  TEST_CASE("kernels that pass two textures back and forth run in order") {
    const Context gpu = shared_gpu();
    const Kernel shift = gpu.compile(R"(layout(local_size_x = 4, local_size_y = 4) in;
      layout(set = 7, binding = 0, r32ui) uniform writeonly uimage2D to;
      layout(set = 2, binding = 9) uniform usampler2D from;
      void main() {
        ivec2 at = ivec2(gl_GlobalInvocationID.xy);
        imageStore(to, at, texelFetch(from, (at + 1) % 8, 0) + 1);
      })");
    const TextureLayout layout{.width = 8, .height = 8, .format = {DType::U32, 1}, .is_storage = true};
    std::array textures{gpu.texture(layout), gpu.texture(layout)};
    std::vector<std::uint32_t> words = random_words(64);
    textures[0].write(bytes_of(std::span(words)));
    Batch batch = gpu.batch();
    for (int step = 0; step < 8; ++step) {
      batch.dispatch(shift, {}, {{textures[0], {Sampler::Filter::Nearest}}, {textures[1]}}, {.threads = Extent(8, 8)});
      std::swap(textures[0], textures[1]);
    }
    batch.submit();
    std::vector<std::uint32_t> got(64);
    textures[0].read(mutable_bytes_of(std::span(got)));
    for (std::uint32_t& word : words) word += 8;
    CHECK(got == words);

    const auto failure = [&](const std::vector<ImageArgument>& images) {
      return error_of([&] { gpu.batch().dispatch(shift, {}, images, {.threads = 1}); });
    };
    CHECK(failure({}) == Holding{"takes 2 images (from, to), but got 0"});
    CHECK(failure({{gpu.texture({})}, {textures[1]}}) == Holding{"'from' is declared otherwise"});
  }

  TEST_CASE("a texture starts as zeros, and counts against the cap on memory while it lives") {
    ContextOptions options = device_options();
    options.max_memory = mebibyte;
    const Context gpu(options);
    const TextureLayout layout{.width = 256, .height = 160};
    std::optional<Texture> first = gpu.texture(layout);
    Bytes texels(layout.size_bytes(), 1);
    first->read(texels);
    CHECK(texels == Bytes(texels.size()));
    CHECK(error_of([&] { gpu.texture(layout); }) == Holding{"the limit is 1 MiB"});
    first.reset();
    CHECK_NOTHROW(gpu.texture(layout));
    CHECK(error_of([&] { gpu.texture({.width = 1'000'000}); }) == Holding{"too large"});
  }
}

}  // namespace
}  // namespace gpuc::test
