#include "io/codecs/codec.hpp"

#include <algorithm>
#include <mutex>

#include "base/fail.hpp"
#include "base/limits.hpp"

namespace gpuc {

void DecodeOptions::check_size(std::size_t width, std::size_t height) const {
  if (width == 0 || height == 0) fail("the picture is empty: {}x{}", width, height);
  if (width > max_picture_side || height > max_picture_side)
    fail("the picture is {}x{}; no side may exceed {}", width, height, max_picture_side);
  if (width * height > max_pixels) {
    fail("the picture is {}x{}, over the limit of {} pixels; --max-pixels raises it", width, height, max_pixels);
  }
}

void require_pixel_data(std::string_view format, std::size_t width, std::size_t height, std::size_t least_bytes,
                        ByteView file) {
  constexpr std::size_t cheap_to_try = 16 * mebibyte;
  if (width * height > cheap_to_try && file.size() < least_bytes)
    fail("damaged {}: the file is cut short: {} bytes cannot hold {}x{} pixels", format, file.size(), width, height);
}

Array DecodeOptions::make_pixels(const PixelLayout& layout) const {
  check_size(layout.width, layout.height);
  if (header_only) return pixels_on_demand(layout, []() -> Array { fail("only its header has been read"); });
  return gpuc::make_pixels(layout, allocate);
}

std::size_t DecodeOptions::frame_among(std::size_t count) const {
  if (frame >= count) fail("it has {} frame{}, so there is no frame {}", count, count == 1 ? "" : "s", *frame + 1);
  return frame.value_or(0);
}

Array pixels_on_demand(const PixelLayout& layout, std::function<Array()> decode) {
  struct Decoded {
    std::mutex mutex;
    std::optional<Array> pixels;
  };
  auto read = [layout, decode = std::move(decode), decoded = std::make_shared<Decoded>()](std::size_t first,
                                                                                          MutableBytes into) {
    const std::scoped_lock lock(decoded->mutex);
    if (!decoded->pixels) decoded->pixels = decode();
    if (layout_of(*decoded->pixels) != layout) fail("the file changed while it was being read");
    decoded->pixels->read(first, into);
  };
  return Array::deferred(dtype_of(layout.depth), pixel_shape(layout), std::move(read));
}

void apply_palette(Image& image, std::vector<IndexedPixels::Colour> palette, std::size_t channels,
                   const DecodeOptions& options) {
  IndexedPixels indexed{Array(DType::U8, {image.layout().height, image.layout().width}), std::move(palette)};
  std::ranges::copy(image.pixels.bytes(), indexed.indices.bytes().begin());
  image.pixels = indexed.expand(channels, options.allocate);
  image.indexed = std::make_shared<const IndexedPixels>(std::move(indexed));
}

}  // namespace gpuc
