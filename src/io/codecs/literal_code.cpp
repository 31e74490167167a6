#include "io/codecs/literal_code.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "base/checked.hpp"
#include "base/vectorise.hpp"

namespace gpuc {
namespace {

// Four codes and a partial byte then fit in 64 bits.
constexpr std::uint32_t longest_literal_code = 14;
constexpr std::size_t literal_symbols = 257;
using SymbolValues = std::array<std::uint32_t, literal_symbols>;

// Huffman's algorithm with two queues: the leaves by weight, and the inner nodes in the order that they are made.
// Weights under `least_weight` count as that.
SymbolValues huffman_lengths(const SymbolValues& counts, std::span<const std::uint32_t> rising,
                             std::uint32_t least_weight) {
  const std::size_t leaves = rising.size();
  std::array<std::uint64_t, 2 * literal_symbols> weights{};
  std::array<std::size_t, 2 * literal_symbols> parents{};
  for (std::size_t i = 0; i < leaves; ++i) weights[i] = std::max(counts[rising[i]], least_weight);
  std::size_t next_leaf = 0;
  std::size_t next_inner = leaves;
  const std::size_t root = 2 * leaves - 2;
  for (std::size_t node = leaves; node <= root; ++node) {
    for (int children = 0; children < 2; ++children) {
      const bool takes_leaf = next_leaf < leaves && (next_inner == node || weights[next_leaf] <= weights[next_inner]);
      const std::size_t child = takes_leaf ? next_leaf++ : next_inner++;
      weights[node] += weights[child];
      parents[child] = node;
    }
  }
  std::array<std::uint32_t, 2 * literal_symbols> depths{};
  for (std::size_t node = root; node-- > 0;) depths[node] = depths[parents[node]] + 1;
  SymbolValues lengths{};
  for (std::size_t i = 0; i < leaves; ++i) lengths[rising[i]] = depths[i];
  return lengths;
}

// Rare symbols are taken to be more common, until no code is too long.
SymbolValues limited_lengths(const SymbolValues& counts) {
  std::vector<std::uint32_t> rising;
  rising.reserve(literal_symbols);
  for (std::uint32_t symbol = 0; symbol < literal_symbols; ++symbol) {
    if (counts[symbol] > 0) rising.push_back(symbol);
  }
  std::ranges::sort(rising, {}, [&](std::uint32_t symbol) { return std::uint64_t{counts[symbol]} << 16 | symbol; });
  const std::uint32_t total = std::accumulate(counts.begin(), counts.end(), 0U);
  for (std::uint32_t least = 1 + (total >> longest_literal_code);; least *= 2) {
    const SymbolValues lengths = huffman_lengths(counts, rising, least);
    if (std::ranges::max(lengths) <= longest_literal_code) return lengths;
  }
}

std::uint32_t reversed_bits(std::uint32_t code, std::uint32_t length) {
  std::uint32_t reversed = 0;
  for (std::uint32_t bit = 0; bit < length; ++bit) reversed = reversed << 1 | (code >> bit & 1);
  return reversed;
}

// Sets bits among those that are there, lowest first.
class BitSetter {
 public:
  BitSetter(MutableBytes bytes, std::size_t first_bit) : bytes_(bytes), bit_(first_bit) {}

  void put(std::uint32_t value, std::size_t length) {
    std::size_t at = bit_ / 8;
    for (std::uint64_t rest = std::uint64_t{value} << bit_ % 8; rest != 0; rest >>= 8)
      bytes_[at++] |= static_cast<std::uint8_t>(rest);
    bit_ += length;
  }

 private:
  MutableBytes bytes_;
  std::size_t bit_;
};

constexpr std::size_t block_type_bits = 3;
constexpr std::size_t stored_length_bytes = 4;

}  // namespace

// With several tables, a run of one byte does not wait on one counter.
ByteCounts count_bytes(ByteView bytes) {
  constexpr std::size_t ways = 8;
  std::array<ByteCounts, ways> partial{};
  std::size_t at = 0;
  for (; at + ways <= bytes.size(); at += ways) {
    std::uint64_t word = 0;
    std::memcpy(&word, &bytes[at], ways);
    for (std::size_t way = 0; way < ways; ++way) ++partial[way][word >> 8 * way & 0xff];
  }
  ByteCounts counts{};
  for (; at < bytes.size(); ++at) ++counts[bytes[at]];
  for (const ByteCounts& part : partial) std::ranges::transform(counts, part, counts.begin(), std::plus());
  return counts;
}

LiteralCode::LiteralCode(const ByteCounts& counts) {
  SymbolValues all{};
  std::ranges::copy(counts, all.begin());
  all[end_of_block] = 1;
  const SymbolValues lengths = limited_lengths(all);

  // Canonical codes: by length, and then by symbol.
  std::array<std::uint32_t, longest_literal_code + 1> of_length{};
  for (const std::uint32_t length : lengths) ++of_length[length];
  std::array<std::uint32_t, longest_literal_code + 1> next_code{};
  for (std::size_t length = 2; length <= longest_literal_code; ++length)
    next_code[length] = 2 * (next_code[length - 1] + of_length[length - 1]);
  for (std::size_t symbol = 0; symbol < literal_symbols; ++symbol) {
    const std::uint32_t length = lengths[symbol];
    entries_[symbol] = reversed_bits(next_code[length]++, length) << 8 | length;
    if (symbol != end_of_block) literal_bits_ += std::size_t{counts[symbol]} * length;
  }
}

std::size_t LiteralCode::block_bytes() const {
  const std::size_t bits = header_bits + literal_bits_ + (entries_[end_of_block] & 0xff) + block_type_bits;
  return ceil_div(bits, 8) + stored_length_bytes;
}

void LiteralCode::encode(ByteView bytes, bool is_last, MutableBytes into) const {
  static_assert(std::endian::native == std::endian::little);
  std::ranges::fill(into.first(header_bits / 8), 0);
  std::array<std::uint16_t, 256> codes{};
  std::array<std::uint8_t, 256> lengths{};
  for (std::size_t byte = 0; byte < codes.size(); ++byte) {
    codes[byte] = static_cast<std::uint16_t>(entries_[byte] >> 8);
    lengths[byte] = static_cast<std::uint8_t>(entries_[byte]);
  }
  std::uint8_t* end = nullptr;
  vectorised([&] {
    std::uint8_t* out = &into[header_bits / 8];
    std::uint64_t pending = 0;
    std::size_t pending_bits = header_bits % 8;
    const auto put = [&](std::uint8_t byte) {
      pending |= std::uint64_t{codes[byte]} << pending_bits;
      pending_bits += lengths[byte];
    };
    const auto flush = [&] {
      std::memcpy(out, &pending, sizeof pending);
      out += pending_bits / 8;
      pending >>= pending_bits / 8 * 8;
      pending_bits %= 8;
    };
    ByteView rest = bytes;
    for (; rest.size() >= 4; rest = rest.subspan(4)) {
      for (const std::uint8_t byte : rest.first<4>()) put(byte);
      flush();
    }
    for (const std::uint8_t byte : rest) put(byte);
    flush();
    end = out + 1;
  });
  std::fill(end, into.data() + block_bytes(), 0);
  add_framing(into.first(block_bytes()), is_last);
}

// RFC 1951, section 3.2.7. The code lengths are sent plainly, in 4 bits each.
void LiteralCode::add_framing(MutableBytes block, bool is_last) const {
  constexpr std::uint32_t dynamic_block = 0b100;
  constexpr std::uint32_t repeat_symbols = 3;
  constexpr std::uint32_t length_symbols = 16;
  constexpr std::uint32_t distance_codes = 2;  // They are not used, but some decoders want a complete set.
  BitSetter header(block, 0);
  header.put(dynamic_block, block_type_bits);
  header.put(literal_symbols - 257, 5);
  header.put(distance_codes - 1, 5);
  header.put(repeat_symbols + length_symbols - 4, 4);
  for (std::uint32_t i = 0; i < repeat_symbols + length_symbols; ++i) header.put(i < repeat_symbols ? 0 : 4, 3);
  for (const std::uint32_t entry : entries_) header.put(reversed_bits(entry & 0xff, 4), 4);
  for (std::uint32_t i = 0; i < distance_codes; ++i) header.put(reversed_bits(1, 4), 4);

  // An empty stored block reaches the next byte.
  BitSetter ending(block, header_bits + literal_bits_);
  ending.put(entries_[end_of_block] >> 8, entries_[end_of_block] & 0xff);
  ending.put(is_last ? 1 : 0, block_type_bits);
  std::ranges::fill(block.last(2), 0xff);
}

}  // namespace gpuc
