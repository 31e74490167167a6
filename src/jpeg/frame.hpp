#pragma once

#include <array>
#include <cstdint>

#include "gpu/batch_table.hpp"
#include "io/codecs/jpeg.hpp"

// What the device's JPEG decoder and encoder share.

namespace gpuc::jpeg {

/// The start of a picture's row in the batch's table; see shaders/jpeg/frame.glsl.
struct Frame {
  explicit Frame(const JpegScan& scan);

  std::size_t plane_bytes() const { return std::size_t{blocks} * 64; }
  PixelLayout layout() const { return {size[0], size[1], components}; }

  /// The two colour kernels are specialised for each of these.
  std::array<std::uint32_t, 3> colour_format() const { return {components, sampling[0], sampling[1]}; }
  KernelOptions colour_options() const;

  std::array<std::uint32_t, 2> size;
  std::array<std::uint32_t, 2> mcus;
  std::array<std::uint32_t, 2> sampling;
  std::uint32_t components;
  std::uint32_t blocks;
};

/// The most device memory that a picture takes at once, and its largest buffer.
struct Footprint {
  std::size_t total = 0;
  std::size_t largest = 0;
};

/// The workgroups for a kernel that transforms so many 8x8 blocks.
constexpr std::size_t block_groups(std::size_t blocks) { return ceil_div(blocks, 64); }
/// The workgroups for any other kernel, with an invocation for each item.
constexpr std::size_t groups_for(std::size_t items) { return ceil_div(items, 128); }

/// The kernel for an exclusive prefix sum of each picture's totals. A spare element at the end gets the sum of all.
KernelRequest sums_kernel(const std::string& glsl_type);
/// Its work for one picture.
BatchTable::Item sums_item(BatchTable& table, std::uint32_t totals_at, std::size_t groups);

}  // namespace gpuc::jpeg
