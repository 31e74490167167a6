#pragma once

#include "base/read_ahead.hpp"
#include "io/codecs/deflate.hpp"
#include "io/codecs/image.hpp"

namespace gpuc {

/// A fast path for decoding a PNG that is not interlaced and has 8 or 16 bits in a sample or an index. It is several
/// times as fast as libpng.
/// It declines any stream with a flaw, so that libpng alone decides what is an error.
/// The file's bytes must outlive this. For one thread at a time.
class PngRows {
 public:
  /// The IDAT chunks' data. Nothing unless they follow one another, and only ancillary chunks follow them.
  static std::optional<std::vector<ByteView>> data_of(ByteView file);

  /// `layout` is that of the stored values. With a second thread, that inflates while this one undoes the filters.
  PngRows(std::vector<ByteView> data, const PixelLayout& layout, std::size_t threads);

  /// The next rows, in the host's byte order. False if it declines, after which it must not be called again.
  bool read(MutableBytes rows);

 private:
  std::size_t unfilter(std::size_t most_rows);
  void inflate_strip(std::size_t index, MutableBytes buffer);
  std::size_t rows_in_strip(std::size_t index) const;

  PixelLayout layout_;
  std::size_t strip_rows_;
  Inflater inflater_;
  std::array<HostBuffer, 3> rows_;  ///< The last that was decoded, and room for two more.
  ByteView filtered_;               ///< What is left of the latest strip.
  std::size_t strips_taken_ = 0;
  ReadAhead strips_;  ///< Last, since its thread uses the rest.
};

}  // namespace gpuc
