#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "io/codecs/jpeg.hpp"

// Reading a scan's bits on the host.

namespace gpuc::jpeg {

/// The stream breaks a rule, or uses a freedom that is left to libjpeg.
struct IrregularStream : std::exception {};

inline void require_regular(bool condition) {
  if (!condition) [[unlikely]]
    throw IrregularStream();
}

/// Reads bytes that have no stuffing, highest bit first. It checks no bounds, and reads up to 16 bytes ahead.
class BitReader {
 public:
  explicit BitReader(const std::uint8_t* start) : start_(start), next_(start) {}

  /// After this, 56 bits can be taken.
  void refill() {
    std::uint64_t fetched = 0;
    std::memcpy(&fetched, next_, sizeof fetched);
    if constexpr (std::endian::native == std::endian::little) fetched = __builtin_bswap64(fetched);
    window_ |= fetched >> available_;
    next_ += (63 - available_) / 8;
    available_ |= 56;
  }

  /// `count` may be 0.
  std::uint64_t peek(std::size_t count) const { return window_ >> 1 >> (63 - count); }
  std::uint64_t take(std::size_t count) {
    const std::uint64_t bits = peek(count);
    window_ <<= count;
    available_ -= count;
    return bits;
  }

  /// A coefficient or a difference of so many bits.
  int take_signed(std::size_t size) {
    const bool is_positive = peek(1) == 1;
    const auto bits = static_cast<int>(take(size));
    return bits + (is_positive ? 0 : 1 - (1 << size));
  }

  /// The number of bytes from which any bit has been taken.
  std::size_t bytes_used() const { return static_cast<std::size_t>(next_ - start_) - available_ / 8; }

 private:
  const std::uint8_t* start_;
  const std::uint8_t* next_;
  std::uint64_t window_ = 0;
  std::size_t available_ = 0;
};

/// Decodes the symbols of one table: short codes by look-up, and longer ones by search. It keeps a copy of the table.
class HuffmanReader {
 public:
  /// Throws IrregularStream if libjpeg would refuse the table. Its counts must add up to at most 256.
  HuffmanReader(const HuffmanTable& table, bool is_dc);

  /// It takes at most 16 bits.
  std::uint8_t read(BitReader& bits) const {
    Entry entry = short_codes_[bits.peek(short_length)];
    if (entry.length == 0) [[unlikely]]
      entry = long_code(static_cast<std::uint32_t>(bits.peek(16)));
    bits.take(entry.length);
    return entry.symbol;
  }

 private:
  static constexpr std::uint32_t short_length = 10;

  struct Entry {
    std::uint8_t length;
    std::uint8_t symbol;
  };

  Entry long_code(std::uint32_t sixteen_bits) const;

  HuffmanTable table_;
  std::array<Entry, 1 << short_length> short_codes_{};
};

}  // namespace gpuc::jpeg
