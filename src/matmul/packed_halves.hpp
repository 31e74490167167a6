#pragma once

// Operands of f16 or bf16, packed in the order of the tensor cores' registers: see shaders/matmul/halves/packed.glsl.

#include "matmul/kernel.hpp"

namespace gpuc::matmul {

/// Whether the device's fragments of that type have a shape that can be packed.
bool can_pack_halves(const DeviceInfo& device, DType type);

/// How one operand is packed. Its lines are the rows of A, or the columns of B.
struct PackedHalves {
  bool is_b;
  std::size_t lines;
  std::size_t depth;
  std::uint32_t tile_fragments;
  std::size_t tiles;  ///< Those that hold any lines.
  std::size_t padded_tiles;
  std::size_t padded_lines;
  std::size_t padded_depth;
  std::size_t steps;  ///< Fragments along K.
  std::size_t bytes;  ///< For the whole batch.
};

/// Works out the packed layout for one device. Vulkan does not say how many elements of a fragment each lane holds,
/// so the constructor runs a small kernel to find out, and waits for it.
class HalfPacker {
 public:
  /// Each value is stored as `parts` halves.
  HalfPacker(const Context& gpu, DType type, const Tiling& tiling, std::size_t parts);

  PackedHalves packing(const Dims& dims, bool is_b) const;

  /// For a shader that includes packed.glsl.
  KernelRequest request(const std::string& shader, std::vector<Constant> constants) const;

  /// Whether subnormal values of f16 survive conversion and the tensor cores.
  bool keeps_subnormals() const { return keeps_subnormals_; }

 private:
  DType type_;
  FragmentShape shape_;
  Tiling tiling_;
  std::size_t parts_;
  std::size_t lanes_;
  std::vector<Constant> constants_;
  std::uint32_t a_halves_ = 0;
  std::uint32_t b_halves_ = 0;
  bool keeps_subnormals_ = false;
};

/// Packs both operands, and then multiplies them. K must not be sliced.
std::unique_ptr<Multiplier> prepare_packed_halves(const Context& gpu, DType type, const Tiling& tiling);

}  // namespace gpuc::matmul
