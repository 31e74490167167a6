#pragma once

#include <array>
#include <cstdint>

#include "base/bytes.hpp"

namespace gpuc {

/// How often each byte occurs.
using ByteCounts = std::array<std::uint32_t, 256>;

ByteCounts count_bytes(ByteView bytes);

/// A Deflate block that has a Huffman code of its own and no matches. It ends on a byte boundary, so that blocks which
/// were made apart can follow one another. The host or the device can write its literals.
class LiteralCode {
 public:
  /// The literals start after so many bits of the block.
  static constexpr std::size_t header_bits = 1110;

  explicit LiteralCode(const ByteCounts& counts);

  /// For each byte: its code, first bit lowest, above 8 bits that hold its length.
  std::span<const std::uint32_t> entries() const { return std::span(entries_).first(256); }
  std::size_t length_of(std::uint8_t byte) const { return entries_[byte] & 0xff; }
  std::size_t literal_bits() const { return literal_bits_; }
  std::size_t block_bytes() const;

  /// Writes the whole block for the bytes that were counted. `into` has at least 8 bytes to spare.
  void encode(ByteView bytes, bool is_last, MutableBytes into) const;

  /// Completes a block whose literals are in place, and whose other bits are all zero.
  void add_framing(MutableBytes block, bool is_last) const;

 private:
  static constexpr std::size_t end_of_block = 256;

  std::array<std::uint32_t, end_of_block + 1> entries_{};
  std::size_t literal_bits_ = 0;
};

}  // namespace gpuc
