#pragma once

#include "io/codecs/libjpeg.hpp"

namespace gpuc {

/// Finds where a JPEG ends, once libjpeg has decoded the last block of its last scan, and gives what follows.
/// `scan` is the file from that scan's first byte on.
///
/// The end marker may be missing, or have other bytes before it. But libjpeg makes blocks out of almost any bytes, so
/// in those cases this throws if the blocks came from what replaced a lost part, or if the decoder lost its place.
ByteView trailer_after_last_block(const jpeg_decompress_struct& jpeg, ByteView scan);

/// The same without decoding, but nothing unless the first marker after the scan's data is the end marker.
std::optional<ByteView> trailer_after_scan(ByteView scan);

}  // namespace gpuc
