#pragma once

#include <bit>
#include <utility>

#include "jpeg/huffman_reader.hpp"
#include "jpeg/progressive.hpp"

// What each kind of progressive scan says of one block: T.81, annex G.

namespace gpuc::jpeg {

/// No block takes more of a scan, with what a BitReader reads ahead.
constexpr std::size_t most_bytes_for_block = 320;

/// A bit for each of a block's coefficients.
using CoefficientSet = std::uint64_t;

/// What a scan holds: coefficients `first` to `last`, from bit `shift` upwards. If it refines them, only that bit.
struct Band {
  std::size_t first;
  std::size_t last;
  std::size_t shift;
  bool refines;

  CoefficientSet members() const { return ~CoefficientSet{0} >> (63 - last) >> first << first; }
};

inline void read_dc(BitReader& bits, const HuffmanReader& codes, const Band& band, int& previous,
                    BlockCoefficients& block) {
  bits.refill();
  previous += bits.take_signed(codes.read(bits));
  const int value = previous * (1 << band.shift);
  require_regular(std::in_range<std::int16_t>(value));
  block[0] = static_cast<std::int16_t>(value);
}

inline void refine_dc(BitReader& bits, const Band& band, BlockCoefficients& block) {
  bits.refill();
  block[0] = static_cast<std::int16_t>(block[0] | static_cast<int>(bits.take(1) << band.shift));
}

/// An AC symbol: so many zeros, and then a coefficient of so many bits. With no coefficient, it is 16 zeros, or the end
/// of this block and of a run of later ones.
struct AcSymbol {
  explicit AcSymbol(std::uint8_t symbol) : zeros(symbol / 16U), size(symbol % 16U) {}

  bool ends_block() const { return size == 0 && zeros != 15; }
  /// This block counts.
  std::size_t take_ended_blocks(BitReader& bits) const { return (std::size_t{1} << zeros) + bits.take(zeros); }

  std::size_t zeros;
  std::size_t size;
};

/// `ended` counts the blocks, from this one on, that have no more symbols.
inline void read_ac(BitReader& bits, const HuffmanReader& codes, const Band& band, std::size_t& ended,
                    BlockCoefficients& block, CoefficientSet& nonzero) {
  for (std::size_t next = band.first; ended == 0; ++next) {
    if (next > band.last) return;
    bits.refill();
    const AcSymbol symbol(codes.read(bits));
    if (symbol.ends_block()) {
      ended = symbol.take_ended_blocks(bits);
      break;
    }
    next += symbol.zeros;
    require_regular(next <= band.last && symbol.size + band.shift < 15);
    block[next] = static_cast<std::int16_t>(bits.take_signed(symbol.size) * (1 << band.shift));
    nonzero |= CoefficientSet{symbol.size != 0} << next;
  }
  --ended;
}

/// Symbols place the coefficients that now become 1 or -1, and count only zeros. Each older coefficient that is passed
/// gets a correction bit. Those are gathered and applied last, so that no loop has to walk over the zeros.
inline void refine_ac(BitReader& bits, const HuffmanReader& codes, const Band& band, std::size_t& ended,
                      BlockCoefficients& block, CoefficientSet& nonzero) {
  const CoefficientSet older = nonzero & band.members();
  CoefficientSet older_ahead = older;
  CoefficientSet zeros_ahead = ~older & band.members();
  std::uint64_t corrections = 0;
  const auto pass = [&](CoefficientSet passed) {
    older_ahead ^= passed;
    auto count = static_cast<std::size_t>(std::popcount(passed));
    if (count > 24) [[unlikely]] {
      for (; count > 24; count -= 24) {
        corrections = corrections << 24 | bits.take(24);
        bits.refill();
      }
    }
    corrections = corrections << count | bits.take(count);
  };

  const int step = 1 << band.shift;
  bits.refill();
  while (ended == 0 && (older_ahead | zeros_ahead) != 0) {
    const AcSymbol symbol(codes.read(bits));
    if (symbol.ends_block()) {
      ended = symbol.take_ended_blocks(bits);
      break;
    }
    // Most runs are short, and take no branch.
    for (const std::size_t skipped : {0U, 1U, 2U}) zeros_ahead &= zeros_ahead - (symbol.zeros > skipped ? 1 : 0);
    for (std::size_t skipped = 3; skipped < symbol.zeros; ++skipped) zeros_ahead &= zeros_ahead - 1;
    require_regular(symbol.size <= 1 && zeros_ahead != 0);
    const auto place = static_cast<std::size_t>(std::countr_zero(zeros_ahead));
    zeros_ahead &= zeros_ahead - 1;
    block[place] = static_cast<std::int16_t>(
        (2 * static_cast<int>(bits.take(symbol.size)) - static_cast<int>(symbol.size)) * step);
    nonzero |= CoefficientSet{symbol.size} << place;
    pass(older_ahead & ((CoefficientSet{1} << place) - 1));
    bits.refill();
  }
  if (ended > 0) {
    --ended;
    pass(older_ahead);
  }

  corrections = corrections << 1 << (63 - std::popcount(older));
  for (CoefficientSet left = older; left != 0; left &= left - 1, corrections <<= 1) {
    std::int16_t& coefficient = block[static_cast<std::size_t>(std::countr_zero(left))];
    const int away_from_zero = coefficient < 0 ? -step : step;
    coefficient = static_cast<std::int16_t>(coefficient + static_cast<int>(corrections >> 63) * away_from_zero);
  }
}

}  // namespace gpuc::jpeg
