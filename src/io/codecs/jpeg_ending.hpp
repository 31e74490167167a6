#pragma once

#include "io/codecs/libjpeg.hpp"

namespace gpuc {

/// Gives the bytes that follow a JPEG, once libjpeg has decoded the last block of its last scan. `scan` is the file
/// from that scan's first byte on.
///
/// The end marker may be missing, or have other bytes before it. libjpeg decodes almost any bytes as blocks, so in
/// those cases this checks the scan again. It throws if the file was cut short and padded, or if the decoder lost
/// synchronisation.
ByteView trailer_after_last_block(const jpeg_decompress_struct& jpeg, ByteView scan);

/// The same without decoding, but nothing unless the first marker after the scan's data is the end marker.
std::optional<ByteView> trailer_after_scan(ByteView scan);

}  // namespace gpuc
