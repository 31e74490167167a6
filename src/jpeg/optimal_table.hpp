#pragma once

#include <span>

#include "io/codecs/jpeg.hpp"

namespace gpuc::jpeg {

/// The Huffman table for symbols with these counts, by annex K.2 of the standard. It is the same as libjpeg's.
HuffmanTable optimal_table(std::span<const std::uint32_t> counts);

}  // namespace gpuc::jpeg
