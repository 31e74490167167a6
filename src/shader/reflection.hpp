#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "shader/texel_format.hpp"

namespace gpuc {

/// A field of a buffer block or of the push constants.
struct BlockMember {
  std::string name;
  std::uint32_t offset = 0;
  std::optional<DType> scalar;  ///< What it is made of; none for a structure of several types.
  /// The byte offset of each number within one element, or within the whole member if it is no array.
  std::vector<std::uint32_t> places = {};
  std::vector<DType> types = {};            ///< Of each of those, if there is no one scalar.
  std::uint32_t stride = 0;                 ///< Between elements; 0 if it is no array.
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
  std::uint32_t set = 0;
  std::vector<std::uint32_t> variables = {};  ///< Their ids in the SPIR-V: several, if blocks alias the binding.
};

/// An image, a sampler, or the two combined.
struct ImageBinding {
  enum class Kind {
    Storage,   ///< As GLSL's image2D.
    Combined,  ///< As its sampler2D.
    Sampled,   ///< As its texture2D, which goes with a sampler of its own.
    Sampler,
  };

  std::uint32_t set = 0;
  std::uint32_t binding = 0;
  std::uint32_t variable = 0;  ///< Its id in the SPIR-V.
  std::string name;
  Kind kind = Kind::Sampler;
  TextureKind texture_kind = TextureKind::TwoD;
  DType shader_type = DType::F32;          ///< See TexelFormat.
  std::optional<TexelFormat> format = {};  ///< Only a storage image can declare one.
  bool written = false;

  bool has_texture() const { return kind != Kind::Sampler; }
  bool has_sampler() const { return kind == Kind::Sampler || kind == Kind::Combined; }
};

struct SpecializationConstant {
  std::uint32_t id = 0;
  std::string name;  ///< Empty for one that only sizes the workgroup.
  DType type = DType::U32;
  std::uint32_t word = 0;  ///< Its default, if it is a number of 32 bits.

  /// By its name, or by its id in decimal.
  bool is_called(std::string_view text) const { return (!name.empty() && text == name) || text == std::to_string(id); }
};

/// One axis of the workgroup: its size, unless the constant `id` is given another value.
struct WorkgroupAxis {
  std::uint32_t size = 1;
  std::optional<std::uint32_t> id;
};

/// What a compute shader asks of its caller.
struct Reflection {
  std::vector<BufferBinding> buffers;  ///< By set and binding number. Blocks that alias one binding are merged.
  std::vector<ImageBinding> images;    ///< In the same order.
  std::vector<BlockMember> push_constants;
  std::uint32_t push_size = 0;
  std::vector<SpecializationConstant> constants;
  std::array<WorkgroupAxis, 3> workgroup;
  bool reads_workgroup_count = false;
  bool has_loops = false;
  std::vector<std::uint32_t> capabilities;  ///< By their numbers in SPIR-V.
};

/// What has no name in the SPIR-V is given one: "SET.BINDING" for a block or an image, and "_m0" and so on for members.
/// Throws for resources that gpuc cannot bind, such as arrays of blocks or of images.
Reflection reflect(std::span<const std::uint32_t> spirv);

/// The same SPIR-V with all in set 0, numbered from 0 in the reflection's order: the buffers and then the images. So a
/// device need not have as many sets as the shader, and HLSL's registers t0 and u0 do not collide.
std::vector<std::uint32_t> with_bindings_in_order(std::span<const std::uint32_t> spirv, const Reflection& reflection);

}  // namespace gpuc
