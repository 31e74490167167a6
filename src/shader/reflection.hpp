#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/dtype.hpp"

namespace gpuc {

/// A field of a buffer block or of the push constants.
struct BlockMember {
  std::string name;
  std::uint32_t offset = 0;
  std::optional<DType> scalar;  ///< What it is made of; none for a structure of several types.
  std::vector<std::uint32_t> places =
      {};                         ///< Where each number lies within one element, or within all if it is no array.
  std::vector<DType> types = {};  ///< Of each of those, if there is no one scalar.
  std::uint32_t stride = 0;       ///< Between elements; 0 if it is no array.
  std::optional<std::uint32_t> length = 1;  ///< None for an array of open length.
};

struct BufferBinding {
  enum class Kind { Storage, Uniform };

  std::uint32_t binding = 0;
  std::string name;  ///< The block's.
  Kind kind = Kind::Storage;
  bool written = true;           ///< False for `readonly` and uniform blocks.
  std::uint32_t fixed_size = 0;  ///< Bytes before any array of open length.
  std::vector<BlockMember> members;
  std::string instance = {};  ///< The name after the block's closing brace, if any.
};

struct SpecializationConstant {
  std::uint32_t id = 0;
  std::string name;  ///< Empty for one that only sizes the workgroup.
  DType type = DType::U32;
  std::uint32_t word = 0;  ///< Its default, if it is a number of 32 bits.
};

/// One axis of the workgroup: its size, unless the constant `id` is given another value.
struct WorkgroupAxis {
  std::uint32_t size = 1;
  std::optional<std::uint32_t> id;
};

/// What a compute shader asks of its caller.
struct Reflection {
  std::vector<BufferBinding> buffers;  ///< By binding number. Blocks that alias one binding are merged.
  std::vector<BlockMember> push_constants;
  std::uint32_t push_size = 0;
  std::vector<SpecializationConstant> constants;
  std::array<WorkgroupAxis, 3> workgroup;
  bool reads_workgroup_count = false;
  bool has_loops = false;
  std::vector<std::uint32_t> capabilities;  ///< By their numbers in SPIR-V.
};

/// Throws for resources that gpuc cannot bind: images, arrays of blocks, and descriptor sets other than 0.
Reflection reflect(std::span<const std::uint32_t> spirv);

}  // namespace gpuc
