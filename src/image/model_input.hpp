#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "array/array.hpp"

// A picture as a neural network takes it.

namespace gpuc::image {

enum class AxisOrder { ChannelsLast, ChannelsFirst };

/// (value - mean) / deviation, of values from 0 to 1. Each list has one number, or one for each channel.
struct Normalisation {
  std::vector<float> means = {0};
  std::vector<float> deviations = {1};

  /// "unit", "imagenet" or "MEAN:STD". Throws a usage error.
  static Normalisation parse(std::string_view text);
};

struct ModelInput {
  AxisOrder order = AxisOrder::ChannelsLast;
  std::optional<Normalisation> normalisation = {};
  DType dtype = DType::F32;  ///< Of normalised values.

  /// From height x width x channels, on the host. The arithmetic is torchvision's, to the bit.
  Array from(const Array& pixels) const;
};

}  // namespace gpuc::image
