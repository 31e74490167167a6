#include "run/texels.hpp"

#include <cmath>

#include "array/convert.hpp"
#include "base/fail.hpp"

namespace gpuc::kernel {
namespace {

// The integer of 8 or 16 bits that stands for 1.
float unit_of(DType dtype) { return static_cast<float>((1U << (8 * size_of(dtype) - (is_signed(dtype) ? 1 : 0))) - 1); }

Array to_unit_floats(Array integers) {
  const float unit = unit_of(integers.dtype());
  Array floats = to_f32(std::move(integers));
  for (float& value : floats.values<float>()) value = std::max(value / unit, -1.0F);
  return floats;
}

// It clips, and NaN becomes the lowest value.
Array from_unit_floats(const Array& floats, DType dtype) {
  const float unit = unit_of(dtype);
  const float lowest = is_signed(dtype) ? -1 : 0;
  Array scaled(DType::F32, floats.shape());
  std::ranges::transform(floats.values<float>(), scaled.values<float>().begin(), [&](float value) {
    return std::nearbyint((value > lowest ? std::min(value, 1.0F) : lowest) * unit);
  });
  return convert(std::move(scaled), dtype);
}

Array in_texel_type(Array values, const TexelFormat& format) {
  if (values.dtype() == format.dtype) return values;
  if (format.shader_type() == DType::F32 && is_picture_type(values.dtype())) values = to_unit_floats(std::move(values));
  if (format.encoding == TexelFormat::Encoding::Plain) return convert(std::move(values), format.dtype);
  const Array floats = to_f32(std::move(values));
  const float lowest = is_signed(format.dtype) ? -1 : 0;
  for (const float value : floats.values<float>()) {
    if (std::isnan(value) || value < lowest || value > 1)
      fail("it holds {}, and {} holds {} to 1", value, format.name(), lowest);
  }
  return from_unit_floats(floats, format.dtype);
}

// Where each channel of a new texel comes from in the old one. Nothing leaves it as it is in `blank`.
using ChannelMap = std::vector<std::optional<std::size_t>>;

Array remapped(const Array& values, std::size_t channels, const ChannelMap& map, const Array& blank) {
  const std::size_t size = size_of(values.dtype());
  const std::size_t texels = element_count(values.shape()) / channels;
  Array result(values.dtype(), {texels, map.size()});
  const std::uint8_t* from = values.bytes().data();
  const std::uint8_t* fallback = blank.bytes().data();
  std::uint8_t* to = result.bytes().data();
  for (std::size_t i = 0; i < texels; ++i, from += channels * size) {
    for (std::size_t channel = 0; channel < map.size(); ++channel, to += size)
      std::memcpy(to, map[channel] ? from + *map[channel] * size : fallback + channel * size, size);
  }
  return result;
}

ChannelMap first_channels(std::size_t available, std::size_t wanted) {
  ChannelMap map(wanted);
  for (std::size_t channel = 0; channel < std::min(available, wanted); ++channel) map[channel] = channel;
  return map;
}

}  // namespace

Array to_texels(Array values, std::size_t channels, const TexelFormat& format) {
  const bool is_grey = channels <= 2 && format.channels == 4 && is_picture_type(values.dtype());
  values = in_texel_type(values.to_host(), format);
  if (channels == format.channels) return values;

  ChannelMap map = first_channels(channels, format.channels);
  if (is_grey) map = {0, 0, 0, map[1]};
  const Array opaque_black(DType::F32, {4});
  std::ranges::copy(std::array{0.0F, 0.0F, 0.0F, 1.0F}, opaque_black.values<float>().begin());
  return remapped(values, channels, map, in_texel_type(opaque_black, format));
}

Array from_texels(Array texels, const TexelFormat& format, const Shape& shape, DType dtype) {
  const std::size_t channels = element_count(shape) / (element_count(texels.shape()) / format.channels);
  ChannelMap map = first_channels(format.channels, channels);
  if (channels == 2 && format.channels == 4 && is_picture_type(dtype)) map = {0, 3};
  if (channels != format.channels) texels = remapped(texels, format.channels, map, texels);
  texels.reshape(shape);
  if (dtype == format.dtype) return texels;
  if (format.encoding != TexelFormat::Encoding::Plain) texels = to_unit_floats(std::move(texels));
  if (format.shader_type() == DType::F32 && is_picture_type(dtype))
    return from_unit_floats(to_f32(std::move(texels)), dtype);
  return convert(std::move(texels), dtype);
}

}  // namespace gpuc::kernel
