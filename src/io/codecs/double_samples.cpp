#include "io/codecs/double_samples.hpp"

#include <algorithm>

namespace gpuc {

void set_double_samples(Image& image, Array samples, const DecodeOptions& options) {
  const Shape& shape = samples.shape();
  image.pixels = options.make_pixels({shape[1], shape[0], shape.size() == 2 ? 1 : shape[2], Depth::F32});
  if (!options.header_only) {
    std::ranges::transform(samples.values<double>(), mutable_view_as<float>(image.pixels.bytes()).begin(),
                           [](double value) { return static_cast<float>(value); });
  }
  image.doubles = std::make_shared<const Array>(std::move(samples));
}

}  // namespace gpuc
