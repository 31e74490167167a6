#include "matmul/plain.hpp"

#include "base/checked.hpp"

namespace gpuc::matmul {
namespace {

constexpr std::size_t thread_tile = 8;

class Plain final : public Multiplier {
 public:
  explicit Plain(Context gpu) : gpu_(std::move(gpu)) {}

  KernelRun run(const DeviceProduct& product) override {
    const auto [m, n, k] = product.dims;
    const std::uint32_t side = threads_per_side(product.dims);
    const Kernel kernel = gpu_.compile(
        source_, {.constants = {
                      {"THREADS", side * side}, {"SIDE", side}, {"K_ALIGNED", k % 4 == 0}, {"N_ALIGNED", n % 4 == 0}}});
    const std::array push{narrow<std::uint32_t>(m), narrow<std::uint32_t>(n), narrow<std::uint32_t>(k),
                          product.accumulate ? 1U : 0U};
    const Extent tiles(ceil_div(n, side * thread_tile), ceil_div(m, side * thread_tile));
    Batch batch = gpu_.batch();
    batch.dispatch(kernel, {product.a, product.b, product.c}, {.groups = tiles, .push = push});
    return {batch.timed().submit().device_ms()};
  }

 private:
  // Large tiles reuse more, but only if there are enough of them to fill a large device.
  std::uint32_t threads_per_side(const Dims& dims) const {
    constexpr std::uint32_t large = 16;
    constexpr std::size_t enough_tiles = 128;
    const std::size_t tiles = (dims.m / (large * thread_tile)) * (dims.n / (large * thread_tile));
    const DeviceLimits& limits = gpu_.info().limits;
    return tiles >= enough_tiles && std::min(limits.invocations, limits.workgroup_size[0]) >= large * large ? large
                                                                                                            : large / 2;
  }

  Context gpu_;
  ShaderSource source_ = ShaderSource::embedded("matmul/plain.comp");
};

}  // namespace

std::unique_ptr<Multiplier> prepare_plain(const Context& gpu) { return std::make_unique<Plain>(gpu); }

}  // namespace gpuc::matmul
