#include "io/codecs/alpha.hpp"

#include <algorithm>

namespace gpuc {

bool alpha_is_all(const Array& pixels, double share) {
  const std::size_t channels = layout_of(pixels).channels;
  return with_samples(pixels, [&]<class Sample>(std::span<Sample> samples) {
    const auto wanted = static_cast<Sample>(share * full_scale<Sample>);
    for (std::size_t i = channels - 1; i < samples.size(); i += channels) {
      if (samples[i] != wanted) return false;
    }
    return true;
  });
}

Array without_alpha(const Array& pixels, const DecodeOptions& options) {
  PixelLayout layout = layout_of(pixels);
  const std::size_t old_pixel_bytes = layout.pixel_bytes();
  --layout.channels;
  Array result = options.make_pixels(layout);
  const ByteView from = pixels.bytes();
  const MutableBytes to = result.bytes();
  for (std::size_t i = 0; i < layout.width * layout.height; ++i)
    std::copy_n(&from[i * old_pixel_bytes], layout.pixel_bytes(), &to[i * layout.pixel_bytes()]);
  return result;
}

void divide_by_alpha(const Array& pixels) {
  const std::size_t channels = layout_of(pixels).channels;
  with_samples(pixels, [&]<class Sample>(std::span<Sample> samples) {
    constexpr double full = full_scale<Sample>;
    for (std::size_t first = 0; first < samples.size(); first += channels) {
      const double alpha = samples[first + channels - 1];
      if (!(alpha > 0)) continue;
      for (Sample& sample : samples.subspan(first, channels - 1)) {
        const double value = sample * (full / alpha);
        sample = static_cast<Sample>(std::is_floating_point_v<Sample> ? value : std::min(value + 0.5, full));
      }
    }
  });
}

}  // namespace gpuc
