#include <algorithm>

#include "base/fail.hpp"
#include "formats/convert.hpp"
#include "formats/image/codec.hpp"
#include "formats/image/reader.hpp"
#include "formats/npy.hpp"

// An array as a picture: height x width, or height x width x channels.

namespace gpuc {
namespace {

Depth depth_for(DType dtype) {
  if (dtype == DType::U8 || dtype == DType::Bool) return Depth::U8;
  if (dtype == DType::U16) return Depth::U16;
  if (dtype == DType::F16 || dtype == DType::F32 || dtype == DType::F64) return Depth::F32;
  fail("an array of {} is not a picture; use uint8, uint16 or floats", name_of(dtype));
}

}  // namespace

Image read_npy_image(Input& input, const DecodeOptions& options) {
  const NpyHeader header = read_npy_header(input);
  const Shape& shape = header.shape;
  if (shape.size() != 2 && (shape.size() != 3 || shape[2] < 1 || shape[2] > 4)) {
    fail("a {} array is not a picture; expected height x width, or that x 1 to 4 channels", format_shape(shape));
  }
  const PixelLayout layout{shape[1], shape[0], shape.size() == 2 ? 1 : shape[2], depth_for(header.dtype)};
  options.check_size(layout.width, layout.height);
  Array array = read_npy_data(input, header);
  if (layout.depth == Depth::F32) array = to_f32(std::move(array));
  if (header.dtype == DType::Bool) {
    for (std::uint8_t& sample : array.bytes()) sample = sample != 0 ? 0xff : 0;
  }
  Image image{.pixels = options.make_pixels(layout), .format = ImageFormat::Npy};
  std::ranges::copy(array.bytes(), image.pixels.bytes().begin());
  return image;
}

void encode_npy(const Image& image, const EncodeOptions& /*options*/, const ByteSink& sink) {
  sink(npy_preamble(dtype_of(image.pixels.layout.depth), shape_of(image.pixels.layout)));
  sink(image.pixels.bytes());
}

}  // namespace gpuc
