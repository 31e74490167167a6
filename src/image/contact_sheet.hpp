#pragma once

#include "image/plan.hpp"

namespace gpuc::image {

/// Pictures in rows, and in columns of equal width, each with a caption below it.
/// It keeps every picture until it is destroyed. For one thread at a time.
class ContactSheet {
 public:
  ContactSheet(std::size_t columns, const Background& background) : most_columns_(columns), background_(background) {}

  /// Takes 8-bit sRGB, with alpha if the background is transparent.
  void add(Array pixels, std::string caption);

  bool is_empty() const { return cells_.empty(); }
  /// With the pictures so far.
  PixelLayout layout() const;
  Array draw() const;

 private:
  struct Cell {
    Array pixels;
    std::string caption;
  };

  std::size_t columns() const { return std::min(most_columns_, cells_.size()); }
  std::size_t caption_height() const;
  std::size_t gap() const { return caption_height() / 2; }

  std::size_t most_columns_;
  Background background_;
  std::vector<Cell> cells_;
  std::size_t column_width_ = 64;         ///< That of the widest picture, or of a few letters.
  std::vector<std::size_t> row_heights_;  ///< Without captions.
};

}  // namespace gpuc::image
