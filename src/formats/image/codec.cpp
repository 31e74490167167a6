#include "formats/image/codec.hpp"

#include "base/fail.hpp"

namespace gpuc {

void DecodeOptions::check_size(std::size_t width, std::size_t height) const {
  constexpr std::size_t max_side = std::size_t{1} << 30;
  if (width == 0 || height == 0) fail("the picture is empty: {}x{}", width, height);
  if (width > max_side || height > max_side)
    fail("the picture is {}x{}; no side may exceed {}", width, height, max_side);
  if (width * height > max_pixels) {
    fail("the picture is {}x{}, over the limit of {} pixels; --max-pixels raises it", width, height, max_pixels);
  }
  if (on_size) on_size(width, height);
}

Pixels DecodeOptions::make_pixels(const PixelLayout& layout) const {
  check_size(layout.width, layout.height);
  return Pixels(layout, allocate);
}

}  // namespace gpuc
