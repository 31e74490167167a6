#pragma once

#include <string>

#include "array/array.hpp"
#include "shader/reflection.hpp"

// What a user's kernel declares, in the terms of arrays on the host.

namespace gpuc::kernel {

/// A member of a buffer block or of the push constants.
struct Slot {
  const BufferBinding* buffer;  ///< Null for a push constant.
  const BlockMember* member;
  std::optional<DType> raw_type = {};  ///< What the words of a buffer with no type of its own are taken for.

  /// A structure of several types is f64 on the host, a number for each field.
  DType dtype() const { return raw_type.value_or(member->scalar.value_or(DType::F64)); }

  /// The numbers in one element.
  std::size_t lanes() const { return member->places.size(); }

  /// The elements that so many numbers make. Throws unless they suit the member.
  std::size_t elements_of(std::size_t numbers) const;

  /// Where it ends in its block, with so many elements.
  std::size_t end(std::size_t elements) const;

  /// Whether the numbers lie as they do on the host.
  bool is_dense() const;

  /// Whether another kernel's member would find these numbers where it expects them.
  bool is_laid_out_as(const Slot& other) const;

  void pack(ByteView numbers, MutableBytes block) const;
  void unpack(ByteView block, MutableBytes numbers) const;
};

/// A member, by its own name or its block's; a block stands for its last member. A block or an image may also be named
/// by its numbers, as BINDING or SET.BINDING. Nothing if there is none.
std::optional<Slot> find_slot(const Reflection& reflection, std::string_view name);

/// An image or a sampler. Null if there is none.
const ImageBinding* find_image(const Reflection& reflection, std::string_view name);

/// Such as "x (f32[], readonly), alpha (f32, push constant)".
std::string describe(const Reflection& reflection);

}  // namespace gpuc::kernel
