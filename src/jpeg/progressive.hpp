#pragma once

#include <optional>

#include "jpeg/frame.hpp"

namespace gpuc::jpeg {

/// In the file's zigzag order.
using BlockCoefficients = std::array<std::int16_t, 64>;

/// The entropy decoding of a progressive file whose header libjpeg has accepted. The blocks are each component's in
/// turn, row by row, padded to whole MCUs. Gives what follows the end-of-image marker.
///
/// Gives nothing unless the file is flawless and has every bit of every coefficient, so that libjpeg alone decides what
/// is an error.
std::optional<ByteView> decode_progressive(const Frame& frame, ByteView file, std::span<BlockCoefficients> blocks);

}  // namespace gpuc::jpeg
