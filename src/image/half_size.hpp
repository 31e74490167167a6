#pragma once

#include "image/program.hpp"

namespace gpuc::image {

/// Nearly the same program, for a source whose sides have been halved, rounding up, by averaging its stored values.
/// Nothing unless all that the program does is to average those itself, smoothly, over about eight pixels or more each
/// way.
std::optional<Program> for_half_size_source(const Program& program);

/// Judges, from the halved rows as they are decoded, whether the result is within a level on average of the one from
/// the full picture. It is for photographs, but not for text or line art. Beside a hard edge, JPEG's ringing passes
/// black or white, and a full decoding clips it before it is averaged.
class HalvingCheck {
 public:
  /// For what for_half_size_source() gave.
  explicit HalvingCheck(const Program& halved);

  /// The next rows of 8-bit samples.
  void observe(ByteView rows);
  bool holds() const;

 private:
  PixelLayout layout_;
  Rect used_;
  Bytes last_row_;
  std::size_t next_row_ = 0;
  std::size_t samples_ = 0;
  std::size_t contrast_ = 0;          ///< The sum of their differences from a diagonal neighbour.
  std::size_t clipped_contrast_ = 0;  ///< The same, where either is nearly black or white.
};

}  // namespace gpuc::image
