#pragma once

#include "array/blocks.hpp"
#include "io/codecs/libtiff.hpp"

namespace gpuc {

/// How a TIFF image stores its samples: in blocks, which are tiles, or else strips as wide as the image.
struct TiffLayout : BlockGrid {
  /// Throws if it is empty, or claims larger or more blocks than there can be.
  explicit TiffLayout(const TiffFile& tiff);

  /// The stored size of one row of a block.
  std::size_t row_bytes() const { return ceil_div(checked_product(row_samples(), bits), 8); }
  std::size_t index_of(std::size_t x, std::size_t y, std::size_t band) const {
    return ((planar ? band : 0) * down() + y / block_height) * across() + x / block_width;
  }
  /// A sparse file leaves out the blocks that hold nothing.
  static bool is_left_out(const TiffFile& tiff, std::size_t index);
  /// Decodes a block as it is stored, and gives the number of its rows.
  std::size_t read_block(const TiffFile& tiff, std::size_t index, MutableBytes into) const;

  std::size_t bits;
  std::uint16_t sample_format;
  std::uint16_t photometric;
  bool tiled;
};

}  // namespace gpuc
