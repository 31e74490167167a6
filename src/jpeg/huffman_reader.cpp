#include "jpeg/huffman_reader.hpp"

#include <algorithm>

#include "jpeg/tables.hpp"

namespace gpuc::jpeg {

HuffmanReader::HuffmanReader(const HuffmanTable& table, bool is_dc) : table_(table) {
  for (const Code& code : codes_of(table)) {
    require_regular(code.bits + 1 < 1U << code.length);  // It must fit its length, and not be all ones.
    require_regular(!is_dc || code.symbol < 16);
    if (code.length > short_length) continue;
    const std::uint32_t spare = short_length - code.length;
    const Entry entry{static_cast<std::uint8_t>(code.length), static_cast<std::uint8_t>(code.symbol)};
    std::fill_n(&short_codes_[code.bits << spare], 1U << spare, entry);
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
