#pragma once

#include "array/array.hpp"

namespace gpuc::image {

constexpr std::size_t hashed_side = 32;

/// pHash, of 8-bit RGB that has been shrunk to hashed_side each way. Each bit, from the highest, says whether one of
/// the luma's lowest 8x8 frequencies is above their median. Pictures that look alike differ in few bits.
std::uint64_t perceptual_hash(const Array& pixels);

}  // namespace gpuc::image
