#include "matmul/blocks.hpp"

#include <algorithm>
#include <numeric>

#include "base/checked.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"

namespace gpuc::matmul {
namespace {

// Kernels work in tiles about this large, so a thinner product costs as much.
constexpr std::size_t tile = 64;

// About half a second's work for the slowest device of each type.
double max_flops(DeviceType type) {
  if (type == DeviceType::Discrete) return 0x1p38;
  return type == DeviceType::Software ? 0x1p32 : 0x1p35;
}

// Software drivers may leave a kernel's inner loops rolled, and those trips count too.
std::size_t max_depth(DeviceType type) {
  return type == DeviceType::Software ? (max_loop_trips + 1) / 64 : max_loop_trips + 1;
}

bool fits(const Dims& block, const DeviceInfo& device, std::size_t memory_budget, const Multiplier& multiplier) {
  const Dims padded{round_up(block.m, tile), round_up(block.n, tile), block.k};
  if (padded.flops() > max_flops(device.type)) return false;
  std::vector<std::size_t> buffers = multiplier.scratch_bytes(block);
  for (const std::size_t count : {block.m * block.k, block.k * block.n, block.m * block.n}) {
    buffers.push_back(count * sizeof(float));
  }
  return std::ranges::max(buffers) <= device.limits.buffer_range &&
         std::reduce(buffers.begin(), buffers.end()) <= memory_budget;
}

}  // namespace

Dims plan_blocks(const Dims& whole, const DeviceInfo& device, std::size_t memory_budget, const Multiplier& multiplier) {
  Dims block{whole.m, whole.n, std::min(whole.k, max_depth(device.type))};
  while (!fits(block, device, memory_budget, multiplier)) {
    std::size_t& longest = block.k > std::max(block.m, block.n) ? block.k : block.n > block.m ? block.n : block.m;
    if (longest <= 4) fail("{} of device memory is too little; raise --max-memory", format_size(memory_budget));
    longest = round_up(ceil_div(longest, 2), longest > 8 * tile ? 2 * tile : 4);
  }
  return block;
}

}  // namespace gpuc::matmul
