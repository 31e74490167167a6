#pragma once

#include <stop_token>
#include <variant>

#include "jpeg/bitstream.hpp"

namespace gpuc::jpeg {

struct DecodeSettings {
  /// Some streams, such as those of flat pictures, never self-synchronise, so their subsequences must be decoded one
  /// after another. libjpeg is quicker at that, so they are left to it unless this is set.
  bool persists = false;
  /// Gives i32 coefficients in place of pixels: each component's blocks in turn, row by row, padded to whole MCUs.
  bool stops_at_coefficients = false;
  std::stop_token stop = {};
};

/// Why a picture is left to libjpeg.
struct Declined {
  std::string_view reason;
};
constexpr Declined irregular{"its stream is damaged or irregular"};

Footprint decoding_footprint(const JpegScan& scan, std::size_t file_bytes);
/// The same for a picture that comes as coefficients.
Footprint coefficients_footprint(const JpegScan& scan);

/// The kernels that decode() uses for such a picture, so that they can be compiled ahead.
std::vector<KernelRequest> decoding_kernels(const Bitstream& picture);

/// Decodes a batch, and waits for it. The pixels are the same as libjpeg's, and are on the device in one allocation.
/// Whatever is not a flawless stream is declined, so that libjpeg alone decides what is an error.
std::vector<std::variant<Array, Declined>> decode(const Context& gpu, std::span<const Bitstream> pictures,
                                                  const DecodeSettings& settings);

}  // namespace gpuc::jpeg
