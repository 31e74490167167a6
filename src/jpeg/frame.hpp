#pragma once

#include <array>
#include <cstdint>
#include <utility>

#include "formats/image/jpeg_scan.hpp"
#include "gpu/context.hpp"

// What the device's JPEG decoder and encoder share.

namespace gpuc::jpeg {

/// The push constants of every kernel; see shaders/jpeg/frame.glsl.
struct Frame {
  explicit Frame(const JpegScan& scan);

  std::size_t plane_bytes() const { return std::size_t{blocks} * 64; }

  /// The specialisation of the two colour kernels.
  KernelOptions colour_options() const;

  std::array<std::uint32_t, 2> size;
  std::array<std::uint32_t, 2> mcus;
  std::array<std::uint32_t, 2> sampling;
  std::uint32_t components;
  std::uint32_t blocks;
  std::uint32_t count = 0;
  std::uint32_t interval_blocks;
  std::uint32_t piece_bits = 0;
  std::uint32_t rounds = 0;
};

/// The most device memory that something takes at once, and its largest buffer.
struct Footprint {
  std::size_t total;
  std::size_t largest;
};

/// The workgroups that shaders/jpeg/prefix.glsl takes for so many items.
constexpr std::size_t prefix_groups(std::size_t items) { return ceil_div(items, 128); }

/// Has each total replaced with the sum of those before it, and the spare one at the end with the sum of all.
void add_sums(const Context& gpu, Batch& batch, const Tensor& totals, const std::string& glsl_type);

/// Tensors of so many bytes each, in one allocation, since a driver takes long over each.
template <std::convertible_to<std::size_t>... Sizes>
std::array<Tensor, sizeof...(Sizes)> carve(const Context& gpu, Sizes... sizes) {
  const std::size_t alignment = std::max<std::size_t>(gpu.info().limits.offset_alignment, 16);
  const Tensor whole = gpu.tensor<std::uint8_t>({(round_up(sizes, alignment) + ...)});
  std::size_t next = 0;
  return {whole.slice(std::exchange(next, next + round_up(sizes, alignment)), sizes)...};
}

/// Staging memory of few different sizes, so that files of any size keep reusing the same.
Staging staging_for(const Context& gpu, std::size_t bytes);

}  // namespace gpuc::jpeg
