#pragma once

#include <array>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "gpu/launch.hpp"
#include "gpu/vk/buffer.hpp"
#include "gpu/vk/pipeline.hpp"

// The steps of a batch, checked but not yet recorded. Each owns what it uses.

namespace gpuc::vk {

struct Range {
  std::shared_ptr<Buffer> buffer;
  std::size_t offset = 0;
  std::size_t size = 0;
  bool written = false;
};

/// One vkCmdDispatchBase.
struct GridPart {
  std::uint32_t base_z = 0;
  std::array<std::uint32_t, 3> count{};
};

/// Its ranges are the pipeline's buffers.
struct Dispatch {
  std::shared_ptr<const Pipeline> pipeline;
  std::vector<GridPart> parts;
  PushConstants push;
};

/// From its first range to its second. The source may lie in several rows, `stride` bytes apart.
struct Copy {
  std::size_t rows = 1;
  std::size_t stride = 0;
};

struct Fill {
  std::uint32_t word;
};

struct Command {
  std::string name;
  std::vector<Range> ranges;
  std::variant<Dispatch, Copy, Fill> action;
};

}  // namespace gpuc::vk
