#pragma once

#include <stop_token>
#include <variant>

#include "gpu/convoy.hpp"
#include "jpeg/frame.hpp"

namespace gpuc::jpeg {

struct DecodeSettings {
  /// Some streams, such as those of flat pictures, never fall into step, so their pieces must be walked one after
  /// another. libjpeg is quicker at that, so they are left to it unless this is set.
  bool persists = false;
  /// Gives i32 coefficients in place of pixels: each component's blocks in turn, row by row, padded to whole MCUs.
  bool stops_at_coefficients = false;
  std::stop_token stop = {};
};

struct Decoded {
  Tensor samples;
  ByteView trailer;
};

/// Why a picture is left to libjpeg.
struct Declined {
  std::string_view reason;
};

Footprint decoding_footprint(const JpegScan& scan, std::size_t file_bytes);

/// `bytes` is the file from the scan's start on. The pixels are the same as libjpeg's. Whatever is not a flawless
/// stream is declined, so that libjpeg alone decides what is an error.
std::variant<Decoded, Declined> decode(const Context& gpu, Convoy& convoy, const JpegScan& scan, ByteView bytes,
                                       const DecodeSettings& settings);

}  // namespace gpuc::jpeg
