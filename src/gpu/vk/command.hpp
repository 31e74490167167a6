#pragma once

#include <array>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "gpu/launch.hpp"
#include "gpu/vk/image.hpp"
#include "gpu/vk/pipeline.hpp"

// The steps of a batch, checked but not yet recorded. Each owns what it uses.

namespace gpuc::vk {

struct Range {
  std::shared_ptr<Buffer> buffer;
  std::size_t offset = 0;
  std::size_t size = 0;
  bool written = false;

  bool operator==(const Range&) const = default;
};

struct ImageUse {
  std::shared_ptr<const ImageMemory> image;  ///< Null for a sampler by itself.
  VkSampler sampler = VK_NULL_HANDLE;
  bool written = false;

  bool operator==(const ImageUse&) const = default;
};

/// One vkCmdDispatchBase.
struct GridPart {
  std::uint32_t base_z = 0;
  std::array<std::uint32_t, 3> count{};
};

/// Its ranges and images are the pipeline's. With no parts it is indirect, and one more range holds the counts.
struct Dispatch {
  std::shared_ptr<const Pipeline> pipeline;
  std::vector<GridPart> parts;
  PushConstants push;

  bool is_indirect() const { return parts.empty(); }
};

/// From its first range to its second. The source may lie in several rows, `stride` bytes apart.
struct Copy {
  std::size_t rows = 1;
  std::size_t stride = 0;
};

struct Fill {
  std::uint32_t word;
};

/// Brings its image, which is new, into the general layout, and fills it with zeros.
struct InitialiseImage {};

/// Between its range and its image, towards the one that is written.
struct CopyImage {};

struct MakeMipmaps {};

struct Command {
  std::string name;
  std::vector<Range> ranges;
  std::variant<Dispatch, Copy, Fill, InitialiseImage, CopyImage, MakeMipmaps> action;
  std::vector<ImageUse> images = {};
};

}  // namespace gpuc::vk
