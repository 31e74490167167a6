#include "io/codecs/image.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/host_memory.hpp"
#include "base/text.hpp"

namespace gpuc {

Array make_pixels(const PixelLayout& layout, const PixelAllocator& allocate) {
  const DType dtype = dtype_of(layout.depth);
  return allocate ? allocate(dtype, pixel_shape(layout)) : Array(dtype, pixel_shape(layout));
}

Array IndexedPixels::expand(std::size_t channels, const PixelAllocator& allocate) const {
  Array pixels = make_pixels({indices.shape()[1], indices.shape()[0], channels}, allocate);
  std::vector<Colour> colours = palette;
  colours.resize(std::size_t{1} << 8 * size_of(indices.dtype()), {0, 0, 0, 0xff});
  std::uint8_t* out = pixels.bytes().data();
  const auto look_up = [&](auto values) {
    for (const auto index : values) {
      for (std::size_t channel = 0; channel < channels; ++channel) *out++ = colours[index][channel];
    }
  };
  if (indices.dtype() == DType::U8) look_up(indices.values<std::uint8_t>());
  if (indices.dtype() == DType::U16) look_up(indices.values<std::uint16_t>());
  return pixels;
}

void Image::note_unread(std::size_t count, std::string_view things, std::size_t used) {
  if (count <= used) return;
  omissions.push_back(fmt::format("{} of its {} {}", count - used, count, things));
  warnings.push_back(fmt::format("it has {} {}; only {} used", count, things,
                                 used == 1 ? "the first is" : fmt::format("{} are", used)));
}

void Image::note_frames(std::size_t count, std::string_view things, bool was_chosen) {
  frames = std::max(frames, count);
  note_unread(count, things);
  if (was_chosen && count > 1) warnings.pop_back();
}

Image as_still(Image frame, bool was_chosen) {
  if (frame.timing) frame.note_frames(frame.timing->count, "frames", was_chosen);
  frame.timing.reset();
  return frame;
}

void Image::note_trailer(ByteView trailer) {
  if (!is_padding(trailer)) omissions.push_back(fmt::format("the trailer of {} after it", format_size(trailer.size())));
}

void Image::note_foreign_data(std::size_t bytes) {
  constexpr std::size_t more_than_settings = 4 * kibibyte;
  if (bytes > more_than_settings) omissions.push_back(fmt::format("{} of another program's data", format_size(bytes)));
}

bool is_padding(ByteView bytes) {
  return std::ranges::all_of(bytes, [](std::uint8_t byte) {
    return byte == 0 || byte == 0xff || byte == ' ' || byte == '\n' || byte == '\r';
  });
}

}  // namespace gpuc
