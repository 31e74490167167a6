#pragma once

#include <cmath>
#include <optional>
#include <string_view>

#include "io/codecs/image.hpp"

// Floats and wide integers often hold measurements, whose values may lie anywhere, rather than light.

namespace gpuc::image {

/// The stored values that are to become black and white.
struct SampleRange {
  double black = 0;
  double white = 1;

  /// "A:B". Throws a usage error.
  static SampleRange parse(std::string_view text);
};

/// The picture as floats that run from 0 to 1 over the range, and are clipped to it. Alpha keeps its meaning.
Array stretch(const Image& image, const SampleRange& range, std::size_t threads);

/// How a picture's colour samples spread, on a scale where black is 0 and white 1. It leaves out NaN.
struct Spread {
  struct Extent {
    double least = HUGE_VAL;
    double most = -HUGE_VAL;
    double width() const { return most - least; }
  };
  Extent all;
  Extent inner;  ///< Without the ends of the scale, where no-data markers lie.
  /// Shares of the samples.
  double below_black = 0;
  double at_black = 0;
  double at_white = 0;
  double above_white = 0;
};

/// Sees that a result does not flatten or mostly clip its source. Operations such as --exposure may bring the values
/// into view, so that can be told only after rendering.
class RangeCheck {
 public:
  /// Nothing if the source is in no danger.
  static std::optional<RangeCheck> of(const Image& source);

  /// Throws, naming --range.
  void require_kept_in(const Image& result) const;

 private:
  explicit RangeCheck(const Image& source, std::size_t step);
  bool mostly_clips(const Spread& result) const;
  bool flattens(const Spread& result) const;

  std::optional<DType> integer_type_;
  Spread source_;
  SampleRange stored_;  ///< The source's least and greatest values.
};

}  // namespace gpuc::image
