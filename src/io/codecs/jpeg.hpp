#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "io/codecs/codec.hpp"

// A JPEG file apart from its scan, for the device's codec. libjpeg reads and writes all that surrounds the scan.

namespace gpuc {

struct HuffmanTable {
  std::array<std::uint8_t, 16> counts{};  ///< Of the codes of each length, from 1.
  std::array<std::uint8_t, 256> symbols{};
  bool operator==(const HuffmanTable&) const = default;
};

/// The ordinary kind of JPEG: one 8-bit Huffman-coded scan of grey, or of YCbCr at 4:4:4, 4:2:2 or 4:2:0. Its tables
/// have been checked.
struct JpegScan {
  struct Component {
    std::array<std::uint16_t, 64> quantisation{};  ///< Row by row.
    HuffmanTable dc;
    HuffmanTable ac;
    bool operator==(const Component&) const = default;
  };

  PixelLayout layout;
  std::size_t across = 1;  ///< Luma blocks in an MCU.
  std::size_t down = 1;
  std::size_t restart_interval = 0;  ///< In MCUs; 0 for none.
  std::vector<Component> components;

  std::size_t mcu_blocks() const { return across * down + components.size() - 1; }
};

/// What a JPEG file says before its first scan. `scan_bytes` points into the file.
struct JpegHeader {
  Image image;  ///< It has no pixels, and its omissions are incomplete until note_trailer().
  PixelLayout layout = {};
  std::optional<JpegScan> scan;  ///< Nothing unless it is of the ordinary kind.
  /// Set in place of `scan` if the file is progressive but otherwise ordinary. Its Huffman tables are not filled in.
  std::optional<JpegScan> progressive;
  ByteView scan_bytes;  ///< The file from the scan's first byte on.
  Bytes multi_picture_index;
  std::size_t foreign_bytes = 0;

  /// Completes the image, given what follows the end-of-image marker.
  void note_trailer(ByteView trailer);
};

/// The image has no pixels yet.
JpegHeader read_jpeg_header(ByteView file, const DecodeOptions& options);

/// All that encode_jpeg() would write before the scan's bytes. jpeg_end follows those.
struct JpegPreamble {
  Bytes bytes;
  JpegScan scan;
};
constexpr std::string_view jpeg_end = "\xff\xd9";

/// For an image that is to have pixels of this layout. Nothing unless its scan would be of the ordinary kind.
/// It has the standard's Huffman tables, or else those of `tables`, whose two chroma components share theirs.
std::optional<JpegPreamble> jpeg_preamble(const Image& image, const PixelLayout& layout, EncodeOptions options,
                                          const JpegScan* tables = nullptr);

}  // namespace gpuc
