#pragma once

#include <optional>

#include "io/codecs/codec.hpp"
#include "io/codecs/literal_code.hpp"

// A PNG is written in strips of rows that are compressed apart from one another, each in an IDAT chunk of its own.
//
// At the default level, most strips of a photograph get the Paeth filter and a Huffman code alone, which the device can
// also do, to the same bytes. A strip that would gain by matches is left to the host. That tries filters with ISA-L,
// and then gives a strip that shrinks well, as drawings and text do, to zlib.

namespace gpuc {

/// The height of every strip but the last.
std::size_t png_strip_rows(const PixelLayout& layout);

/// One strip's part of the zlib stream.
struct PngStrip {
  /// These are left for the chunk's framing and the stream's.
  static constexpr std::size_t room_before = 12;
  static constexpr std::size_t room_after = 8;

  Array buffer;         ///< Bytes on the host.
  std::size_t size;     ///< Of the part itself, which starts after room_before.
  std::uint32_t adler;  ///< The checksum of its filtered rows alone.
};

/// The part of a strip's filtered bytes that stands for all of them. Its end is searched for matches, and the rest is
/// as much as Deflate can look back on.
struct PngSample {
  static constexpr std::size_t searched_bytes = 8 * kibibyte;
  static constexpr std::size_t most_bytes = searched_bytes + 32 * kibibyte;

  explicit PngSample(std::size_t strip_bytes)
      : size(std::min(strip_bytes, most_bytes)), first((strip_bytes - size) / 32 * 16) {}

  std::size_t size;
  std::size_t first;  ///< A multiple of 16.
};

/// The Huffman code for a Paeth-filtered strip, from the counts of its bytes and its PngSample. Nothing if the strip
/// would compress much better with matches.
std::optional<LiteralCode> literal_code_for(const ByteCounts& counts, ByteView sample);

enum class PngContent { Samples, Indices };

/// Compresses the strip of `rows` that starts at row `top`. `above` is the row before it, and empty for the first.
PngStrip compress_png_strip(const PixelLayout& layout, std::size_t top, ByteView above, ByteView rows, int level,
                            PngContent content = PngContent::Samples);

/// Whether the picture gets a palette if its colours are few enough.
bool may_find_palette(const PixelLayout& layout, const EncodeOptions& options);

/// As encode_png(), given the strips that the device has made. The image needs pixels only if some are missing, or if
/// they may fit in a palette.
void encode_png_from(std::span<const std::optional<PngStrip>> strips, const Image& image, const PixelLayout& layout,
                     const EncodeOptions& options, const ByteSink& sink);

}  // namespace gpuc
