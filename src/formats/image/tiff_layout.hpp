#pragma once

#include "base/checked.hpp"
#include "formats/image/libtiff.hpp"

namespace gpuc {

/// How a TIFF image stores its samples: in blocks, which are tiles, or else strips as wide as the image.
struct TiffLayout {
  /// Throws if it is empty, or claims larger or more blocks than there can be.
  explicit TiffLayout(const TiffFile& tiff);

  /// Of one row of a block.
  std::size_t row_samples() const { return block_width * (planar ? 1 : bands); }
  std::size_t row_bytes() const { return ceil_div(checked_product(row_samples(), bits), 8); }
  /// Blocks.
  std::size_t across() const { return ceil_div(width, block_width); }
  std::size_t down() const { return ceil_div(height, block_height); }
  std::size_t index_of(std::size_t x, std::size_t y, std::size_t band) const {
    return ((planar ? band : 0) * down() + y / block_height) * across() + x / block_width;
  }
  /// A sparse file leaves out the blocks that hold nothing.
  static bool is_left_out(const TiffFile& tiff, std::size_t index);
  /// Decodes a block as it is stored, and gives the number of its rows.
  std::size_t read_block(const TiffFile& tiff, std::size_t index, MutableBytes into) const;

  std::size_t width;
  std::size_t height;
  std::size_t bands;
  std::size_t bits;
  std::uint16_t sample_format;
  std::uint16_t photometric;
  bool planar;
  bool tiled;
  std::size_t block_width;
  std::size_t block_height;
};

}  // namespace gpuc
