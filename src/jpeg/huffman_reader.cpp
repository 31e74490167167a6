#include "jpeg/huffman_reader.hpp"

#include <algorithm>

namespace gpuc::jpeg {

// Codes count upwards, from the shortest. None may be all ones.
HuffmanReader::HuffmanReader(const HuffmanTable& table, bool is_dc) : table_(table) {
  std::uint32_t code = 0;
  std::size_t index = 0;
  for (std::uint32_t length = 1; length <= table.counts.size(); ++length, code *= 2) {
    for (std::size_t left = table.counts[length - 1]; left > 0; --left, ++code) {
      require_regular(index < table.symbols.size() && code + 1 < 1U << length);
      const std::uint8_t symbol = table.symbols[index++];
      require_regular(!is_dc || symbol < 16);
      if (length > short_length) continue;
      const std::uint32_t spare = short_length - length;
      std::fill_n(&short_codes_[code << spare], 1U << spare, Entry{static_cast<std::uint8_t>(length), symbol});
    }
  }
}

HuffmanReader::Entry HuffmanReader::long_code(std::uint32_t sixteen_bits) const {
  std::uint32_t first_code = 0;
  std::size_t first_index = 0;
  for (std::uint8_t length = 1; const std::uint8_t count : table_.counts) {
    const std::uint32_t place = (sixteen_bits >> (16 - length)) - first_code;
    if (place < count) return {length, table_.symbols[first_index + place]};
    first_index += count;
    first_code = 2 * (first_code + count);
    ++length;
  }
  throw IrregularStream();
}

}  // namespace gpuc::jpeg
