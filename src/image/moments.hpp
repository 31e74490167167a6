#pragma once

#include "array/annotated.hpp"
#include "io/codecs/image.hpp"

namespace gpuc::image {

/// The mean and spread of some values, in a form that can be pooled.
struct Moments {
  double count = 0;
  double mean = 0;
  double squared_deviations = 0;  ///< Their sum.

  void add(const Moments& other);
  /// That of the population, as NumPy's std().
  double deviation() const;
};

/// For each channel, on a scale where white is 1. Samples that are not finite, or have no data, are left out.
std::vector<Moments> moments_of(const Image& image);

/// The same for stored values, which cycle through so many channels. It reads a part at a time.
std::vector<Moments> moments_of(const AnnotatedArray& array, std::size_t channels);

}  // namespace gpuc::image
