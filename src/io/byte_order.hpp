#pragma once

#include <algorithm>
#include <bit>

#include "base/bytes.hpp"

namespace gpuc {

/// Reverses each group of `width` bytes.
inline void reverse_byte_order(MutableBytes bytes, std::size_t width) {
  if (width == 2) {
    for (std::size_t i = 0; i + 1 < bytes.size(); i += 2) std::swap(bytes[i], bytes[i + 1]);
  } else if (width > 2) {
    for (std::size_t i = 0; i + width <= bytes.size(); i += width) std::ranges::reverse(bytes.subspan(i, width));
  }
}

/// Converts between big-endian and the host's order, in either direction.
inline void swap_if_little_endian(MutableBytes bytes, std::size_t width) {
  if constexpr (std::endian::native == std::endian::little) reverse_byte_order(bytes, width);
}

}  // namespace gpuc
