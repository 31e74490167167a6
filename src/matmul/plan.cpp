#include "matmul/plan.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/checked.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"

namespace gpuc::matmul {
namespace {

constexpr std::size_t tile = 64;
constexpr std::size_t least_band = 256;  // Any band then starts at an offset that every device can bind.
constexpr std::size_t max_count = 32768;
constexpr std::size_t max_buffer = 2 * gibibyte;

// Software drivers may leave a kernel's inner loops rolled, and those iterations count too.
std::size_t max_slice_depth(const DeviceInfo& device) {
  return (max_loop_iterations + 1) / (device.type == DeviceType::Software ? 64 : 2);
}

// How many times longer than f32 a type takes. Consumer cards do 64-bit arithmetic at a small part of their f32 rate.
double slowdown_of(DType type) {
  if (size_of(type) == 8) return 32;
  return is_float(type) || type == DType::I8 ? 1 : 4;
}

// Half of a block's side, rounded up to a multiple that suits its size.
std::size_t halved_side(std::size_t side) {
  const std::size_t half = ceil_div(side, 2);
  if (side > 8 * tile) return round_up(half, 2 * tile);
  return round_up(half, side > tile ? 16 : 4);
}

struct Planner {
  bool has_tiles() const { return kernel.grain == Grain::Tiles || kernel.grain == Grain::Whole; }

  // How many submissions it needs.
  double cost(const Dims& dims, double slowdown) const {
    const std::size_t grain = has_tiles() ? tile : 1;
    const Dims padded{round_up(dims.m, grain), round_up(dims.n, grain), dims.k, dims.count};
    const double factor = device.type == DeviceType::Software ? 1 : slowdown * slowdown_of(type);
    return padded.flops() * factor / max_submission_flops(device);
  }

  std::size_t band(const Dims& block, double slowdown) const {
    return round_up(ceil_div(block.m, static_cast<std::size_t>(std::ceil(cost(block, slowdown)))), least_band);
  }

  std::size_t slice_depth(const Dims& block) const {
    constexpr std::size_t least_depth = 512;  // Adding the slices up takes about as long as 256 steps.
    constexpr std::size_t threads_like_a_tile = 1024;
    if (kernel.grain == Grain::Whole) return block.k;
    const std::size_t threads = block.count * block.m * block.n * (kernel.grain == Grain::Lanes ? 128 : 1);
    const std::size_t busy = has_tiles() ? block.count * ceil_div(block.m, tile) * ceil_div(block.n, tile)
                                         : ceil_div(threads, threads_like_a_tile);
    const std::size_t slices = std::min(2 * tiles_to_fill(device) / busy, block.k / least_depth);
    return slices <= 1 ? block.k : round_up(ceil_div(block.k, slices), tile);
  }

  bool fits_memory(const Dims& block) const {
    const auto [m, n, k, count] = block;
    const std::size_t c_bytes = count * m * n * size_of(sum_type(type));
    const std::size_t slices = ceil_div(k, slice_depth(block));
    std::vector<std::size_t> buffers = multiplier.scratch_bytes(block);
    if (slices > 1 || k < whole.k) buffers.push_back(slices * c_bytes);
    // While one block is multiplied, the next is on its way in and the last on its way out.
    for (int copy = 0; copy < (block == whole ? 1 : 2); ++copy) {
      buffers.insert(buffers.end(), {count * m * k * size_of(type), count * k * n * size_of(type), c_bytes});
    }
    return std::ranges::max(buffers) <= std::min(device.limits.buffer_range, max_buffer) &&
           std::reduce(buffers.begin(), buffers.end()) <= memory_budget;
  }

  // The size to halve next, or null if the block will do.
  std::size_t* too_long(Dims& block) const {
    if (slice_depth(block) > max_slice_depth(device)) return &block.k;
    const Dims submitted = block.count > 1 ? block : Dims{std::min(block.m, least_band), block.n, block.k};
    const bool slow = cost(submitted, std::max(kernel.slowdown, plain_kernel().slowdown)) > 1;
    if (!slow && fits_memory(block)) return nullptr;
    if (block.count > 1) return &block.count;
    const std::size_t rows = slow ? submitted.m : block.m;
    if (block.k > std::max(rows, block.n)) return &block.k;
    return block.n > rows ? &block.n : &block.m;
  }

  Dims whole;
  DType type;
  const KernelEntry& kernel;
  const Multiplier& multiplier;
  const DeviceInfo& device;
  std::size_t memory_budget;
};

}  // namespace

double max_submission_flops(const DeviceInfo& device) {
  if (device.type == DeviceType::Discrete) return device.tensor_cores.empty() ? 0x1p38 : 0x1p40;
  return device.type == DeviceType::Software ? 0x1p32 : 0x1p35;
}

Plan plan_product(const Dims& whole, DType type, const KernelEntry& kernel, const Multiplier& multiplier,
                  const DeviceInfo& device, std::size_t memory_budget) {
  const Planner planner{whole, type, kernel, multiplier, device, memory_budget};
  Dims block = whole;
  block.count = kernel.grain == Grain::Whole ? 1 : std::min(whole.count, max_count);
  while (std::size_t* size = planner.too_long(block)) {
    if (size == &block.count) {
      *size = ceil_div(*size, 2);
      continue;
    }
    if (*size <= 4) fail("{} of device memory is too little; raise --max-memory", format_size(memory_budget));
    *size = halved_side(*size);
    block.count = 1;
  }
  return {block, planner.slice_depth(block), planner.band(block, kernel.slowdown),
          planner.band(block, plain_kernel().slowdown)};
}

}  // namespace gpuc::matmul
