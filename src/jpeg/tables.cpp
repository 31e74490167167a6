#include "jpeg/tables.hpp"

#include <algorithm>
#include <bit>
#include <span>

namespace gpuc::jpeg {
namespace {

constexpr std::size_t most_components = 3;
constexpr std::uint32_t short_bits = 9;
constexpr std::uint32_t long_bits = 16;
constexpr std::size_t short_entries = 1 << short_bits;

std::uint32_t entry_of(const Code& code, bool is_ac) {
  constexpr std::uint32_t sixteen_zeros = 0xf0;
  const std::uint32_t size = code.symbol & 15;
  const bool ends_block = is_ac && size == 0 && code.symbol != sixteen_zeros;
  const std::uint32_t advance = ends_block ? 64 : 1 + (code.symbol >> 4);
  return code.length | size << 5 | advance << 9;
}

// Gives what to add to 16 bits to find their place in `long_codes`.
std::uint32_t add_entries(const HuffmanTable& table, bool is_ac, std::span<std::uint32_t> short_codes,
                          std::vector<std::uint32_t>& long_codes) {
  for (const Code& code : codes_of(table)) {
    const std::uint32_t entry = entry_of(code, is_ac);
    if (code.length > short_bits) {
      long_codes.insert(long_codes.end(), std::size_t{1} << (long_bits - code.length), entry);
      continue;
    }
    const std::uint32_t spare = short_bits - code.length;
    for (std::uint32_t& slot : short_codes.subspan(code.bits << spare, 1U << spare)) slot |= entry << (is_ac ? 16 : 0);
  }
  std::size_t unused = std::size_t{1} << long_bits;
  for (std::uint32_t length = 1; length <= long_bits; ++length)
    unused -= std::size_t{table.counts.at(length - 1)} << (long_bits - length);
  long_codes.insert(long_codes.end(), unused, entry_of({0, long_bits + 1, 0}, is_ac));
  return static_cast<std::uint32_t>(long_codes.size()) - (1U << long_bits);
}

}  // namespace

// Codes count upwards, from the shortest.
std::vector<Code> codes_of(const HuffmanTable& table) {
  std::vector<Code> codes;
  codes.reserve(table.symbols.size());
  std::uint32_t next = 0;
  for (std::uint32_t length = 1; length <= long_bits; ++length, next *= 2) {
    for (std::size_t left = table.counts.at(length - 1); left > 0; --left)
      codes.push_back({next++, length, table.symbols.at(codes.size())});
  }
  return codes;
}

std::vector<std::uint32_t> decoding_tables(const JpegScan& scan) {
  constexpr std::size_t quantisation_at = most_components * short_entries;
  constexpr std::size_t long_starts_at = quantisation_at + most_components * 64;
  std::vector<std::uint32_t> words(long_starts_at + most_components * 2);
  std::vector<std::uint32_t> long_codes;
  for (std::size_t i = 0; i < scan.components.size(); ++i) {
    const JpegScan::Component& component = scan.components[i];
    const std::span short_codes = std::span(words).subspan(i * short_entries, short_entries);
    std::ranges::copy(component.quantisation, &words[quantisation_at + 64 * i]);
    words[long_starts_at + 2 * i] = add_entries(component.dc, false, short_codes, long_codes);
    words[long_starts_at + 2 * i + 1] = add_entries(component.ac, true, short_codes, long_codes);
  }
  words.insert(words.end(), long_codes.begin(), long_codes.end());
  return words;
}

std::vector<std::uint32_t> encoding_tables(const JpegScan& scan) {
  constexpr float transform_gain = 8;
  constexpr std::size_t dc_at = most_components * 64;
  constexpr std::size_t ac_at = dc_at + most_components * 256;
  std::vector<std::uint32_t> words(ac_at + most_components * 256);
  for (std::size_t i = 0; i < scan.components.size(); ++i) {
    const JpegScan::Component& component = scan.components[i];
    std::ranges::transform(component.quantisation, &words[64 * i],
                           [](float step) { return std::bit_cast<std::uint32_t>(1 / (transform_gain * step)); });
    for (const Code& code : codes_of(component.dc)) words[dc_at + 256 * i + code.symbol] = code.bits << 8 | code.length;
    for (const Code& code : codes_of(component.ac)) words[ac_at + 256 * i + code.symbol] = code.bits << 8 | code.length;
  }
  return words;
}

}  // namespace gpuc::jpeg
