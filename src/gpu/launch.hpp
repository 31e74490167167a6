#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <type_traits>

#include "base/bytes.hpp"
#include "base/checked.hpp"
#include "gpu/tensor.hpp"

namespace gpuc {

struct Extent {
  Extent(std::size_t x, std::size_t y = 1, std::size_t z = 1) : axes{x, y, z} {}
  std::array<std::size_t, 3> axes;
};

/// A copy of a structure laid out like the kernel's push-constant block.
class PushConstants {
 public:
  static constexpr std::size_t max_size = 128;  ///< All that Vulkan promises.

  PushConstants() = default;

  template <class Block>
    requires std::is_trivially_copyable_v<Block> && (sizeof(Block) <= max_size) && (sizeof(Block) % 4 == 0)
  PushConstants(const Block& block) : size_(sizeof block) {
    std::memcpy(bytes_.data(), &block, sizeof block);
  }

  static PushConstants of_bytes(ByteView block) {
    if (block.size() > max_size) throw Error(ErrorKind::Job, "push constants take at most 128 bytes");
    PushConstants push;
    std::ranges::copy(block, push.bytes_.begin());
    push.size_ = round_up(block.size(), 4);
    return push;
  }

  ByteView bytes() const { return {bytes_.data(), size_}; }

 private:
  std::array<std::uint8_t, max_size> bytes_{};
  std::size_t size_ = 0;
};

/// How much of a kernel to run: give one of `threads`, `groups` and `groups_from`.
///
/// A grid may exceed the device's workgroup count along x or y, provided it is one workgroup deep and the
/// kernel is GLSL. The kernel sees the ids that it would on a larger device, and each workgroup runs once.
struct Launch {
  std::optional<Extent> threads = {};  ///< Rounded up to whole workgroups, so the kernel must check its bounds.
  std::optional<Extent> groups = {};
  PushConstants push = {};
  /// Three u32 that are read when the dispatch runs. They must be within the device's workgroup count.
  std::optional<Tensor> groups_from = {};
};

}  // namespace gpuc
