#include <algorithm>

#include "array/convert.hpp"
#include "base/fail.hpp"
#include "io/codecs/codec.hpp"
#include "io/codecs/double_samples.hpp"
#include "io/codecs/integer_samples.hpp"
#include "io/codecs/reader.hpp"
#include "io/npy.hpp"

// An array as a picture: height x width, or height x width x channels.

namespace gpuc {

Image read_npy_image(Input& input, const DecodeOptions& options) {
  const NpyHeader header = read_npy_header(input);
  const Shape& shape = header.shape;
  if (shape.size() != 2 && (shape.size() != 3 || shape[2] < 1 || shape[2] > 4)) {
    fail("a {} array is not a picture; expected height x width, or that x 1 to 4 channels", format_shape(shape));
  }
  options.check_size(shape[1], shape[0]);
  Array array = read_npy_data(input, header);
  Image image{.format = ImageFormat::Npy};
  if (needs_integer_samples(header.dtype)) {
    set_integer_samples(image, std::move(array), options);
    return image;
  }
  if (header.dtype == DType::F64) {
    set_double_samples(image, std::move(array), options);
    return image;
  }
  const Depth depth = is_float(header.dtype) ? Depth::F32 : header.dtype == DType::U16 ? Depth::U16 : Depth::U8;
  if (depth == Depth::F32) array = to_f32(std::move(array));
  if (header.dtype == DType::Bool) {
    for (std::uint8_t& sample : array.bytes()) sample = sample != 0 ? 0xff : 0;
    image.maximum = 1;
  }
  image.pixels = options.make_pixels({shape[1], shape[0], shape.size() == 2 ? 1 : shape[2], depth});
  if (!options.header_only) std::ranges::copy(array.bytes(), image.pixels.bytes().begin());
  return image;
}

void encode_npy(const Image& image, const EncodeOptions& /*options*/, const ByteSink& sink) {
  const Array samples = image.doubles ? *image.doubles : stored_samples(image);
  sink(npy_preamble(samples.dtype(), shape_of(image.layout())));
  sink(samples.bytes());
}

}  // namespace gpuc
