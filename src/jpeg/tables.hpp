#pragma once

#include <cstdint>
#include <vector>

#include "io/codecs/jpeg.hpp"

// The codes of a Huffman table, and a scan's tables as the kernels read them. Those have room for three components.

namespace gpuc::jpeg {

struct Code {
  std::uint32_t bits;
  std::uint32_t length;
  std::uint32_t symbol;
};

/// The canonical codes of a table, shortest first: T.81, annex C. Its counts must add up to at most 256.
std::vector<Code> codes_of(const HuffmanTable& table);

/// An entry for a code holds its length (5 bits), the size of the value after it (4), and how many coefficients it
/// advances (7). In order:
/// - the entries for each start of 9 bits, DC's in the low half and AC's in the high, and zero for a longer code;
/// - the quantisation tables;
/// - for each DC and AC table, what to add to 16 bits to find their entry among the last;
/// - the entries for longer codes. What is no code has a length of 17.
std::vector<std::uint32_t> decoding_tables(const JpegScan& scan);

/// The reciprocal of each divisor as a float; then each DC symbol's code, above 8 bits of length; then the same for AC.
std::vector<std::uint32_t> encoding_tables(const JpegScan& scan);

}  // namespace gpuc::jpeg
