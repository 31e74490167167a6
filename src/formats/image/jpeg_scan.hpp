#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "formats/image/image.hpp"

// Where another codec can take over from libjpeg, which still reads and writes all that surrounds the scan.

namespace gpuc {

struct HuffmanTable {
  std::array<std::uint8_t, 16> counts{};  ///< Of the codes of each length, from 1.
  std::array<std::uint8_t, 256> symbols{};
};

/// The ordinary kind of JPEG: one 8-bit Huffman-coded scan of grey, or of YCbCr at 4:4:4, 4:2:2 or 4:2:0. Its tables
/// have been checked.
struct JpegScan {
  struct Component {
    std::array<std::uint16_t, 64> quantisation{};  ///< Row by row.
    HuffmanTable dc;
    HuffmanTable ac;
  };

  PixelLayout layout;
  std::size_t across = 1;  ///< Luma blocks in an MCU.
  std::size_t down = 1;
  std::size_t restart_interval = 0;  ///< In MCUs; 0 for none.
  std::vector<Component> components;
};

struct DecodedScan {
  Pixels pixels;
  ByteView trailer;  ///< What follows the end-of-image marker.
};

/// Both are told of every JPEG, with no scan for one of another kind, and may leave any to libjpeg by giving nothing.
/// The decoder gets the file from the scan's first byte on. The encoder gives the scan's bytes.
using ScanDecoder = std::function<std::optional<DecodedScan>(const std::optional<JpegScan>&, ByteView)>;
using ScanEncoder = std::function<std::shared_ptr<PixelStore>(const std::optional<JpegScan>&, const Pixels&)>;

}  // namespace gpuc
