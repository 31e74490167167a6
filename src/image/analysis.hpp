#pragma once

#include <functional>

#include "image/step.hpp"

namespace gpuc::image {

/// One of some tens of thousands of pixels that are spread evenly over a picture. Its colour is in 0..1.
struct SamplePoint {
  std::array<float, 2> place;  ///< As shares of the picture's width and height.
  Rgba<float> colour;
};

/// Makes a step from a picture's own statistics.
struct Analysis {
  /// The points come row by row. With none, it gives as many numbers as ever, and they change nothing.
  std::function<std::vector<float>(std::span<const SamplePoint> sample)> measure;
  /// Its shader's function is always the same.
  std::function<StepPointer(const std::vector<float>& measures)> step_for;
  /// If so, each frame of a stream gets a running average of the measures, so that it does not flicker.
  bool is_smoothed = true;
};

/// The value that so large a share of them lies below. It reorders them, and there must be some.
inline float quantile(std::span<float> values, double share) {
  const auto nth = values.begin() + std::lround(share * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, nth);
  return *nth;
}

}  // namespace gpuc::image
