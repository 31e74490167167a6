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
  using Measures = std::vector<float>;

  /// The points come row by row. With none, it gives as many numbers as ever, and they change nothing. `earlier` is
  /// what it gave for the frame before, and is empty for a still or the first frame of a scene.
  std::function<Measures(std::span<const SamplePoint> sample, const Measures& earlier)> measure;
  /// Its shader's function is always the same.
  std::function<StepPointer(const Measures& measures)> step_for;
};

/// A running average over frames, so that a correction does not flicker.
inline Analysis::Measures eased(Analysis::Measures now, const Analysis::Measures& earlier) {
  constexpr float newest_frames_weight = 0.05F;
  for (std::size_t i = 0; i < now.size() && i < earlier.size(); ++i)
    now[i] = std::lerp(earlier[i], now[i], newest_frames_weight);
  return now;
}

/// The value that so large a share of them lies below. It reorders them, and there must be some.
inline float quantile(std::span<float> values, double share) {
  const auto nth = values.begin() + std::lround(share * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, nth);
  return *nth;
}

}  // namespace gpuc::image
