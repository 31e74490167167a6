#pragma once

// Operands of i8, packed so that both are contiguous along K: see shaders/matmul/int8/layout.glsl.

#include "matmul/kernel.hpp"

namespace gpuc::matmul {

/// Whether the device's fragments of i8 have a shape that can be packed.
bool can_pack_int8(const DeviceInfo& device);

/// The layout of one product's packed operands, and the kernels that work on them. `device` must outlive it.
class PackedInt8 {
 public:
  PackedInt8(const DeviceInfo& device, const Tiling& tiling, const Dims& dims);

  /// With their padding.
  std::size_t lines(bool is_b) const { return is_b ? b_lines_ : a_lines_; }
  std::size_t line_chunks() const { return depth_ / chunk_bytes_; }
  std::size_t bytes(bool is_b, std::size_t layers) const;
  std::size_t tiles() const;

  /// For a shader that packs values of `type`.
  KernelRequest pack_kernel(const std::string& shader, DType type, std::vector<Constant> constants) const;
  /// For a shader that includes multiply.glsl.
  KernelRequest product_kernel(const std::string& shader) const;

 private:
  std::uint32_t line_group() const;

  const DeviceInfo& device_;
  Tiling tiling_;
  FragmentShape shape_;
  std::size_t chunk_bytes_;
  std::size_t a_lines_;
  std::size_t b_lines_;
  std::size_t depth_;
};

/// Packs both operands, and then multiplies them. K must not be sliced.
std::unique_ptr<Multiplier> prepare_packed_int8(const Context& gpu, const Tiling& tiling);

}  // namespace gpuc::matmul
