#include "io/codecs/integer_samples.hpp"

#include <algorithm>
#include <cmath>

#include "array/element.hpp"
#include "io/codecs/reader.hpp"

namespace gpuc {
namespace {

// A power of two, so that scaling by it rounds nothing.
template <class Integer>
double white_of() {
  return std::exp2(std::numeric_limits<Integer>::digits);
}

// Between signed numbers and unsigned ones in the same order.
template <class Sample>
void flip_sign_bits(ByteView from, MutableBytes to) {
  constexpr Sample sign = 1U << (8 * sizeof(Sample) - 1);
  std::ranges::transform(view_as<Sample>(from), mutable_view_as<Sample>(to).begin(),
                         [](Sample value) { return static_cast<Sample>(value ^ sign); });
}

// Calls `work` with a zero of the type, if it is an integer of 32 or 64 bits.
template <class Work>
void with_wide_integer(DType dtype, const Work& work) {
  with_element(dtype, [&]<class Element>(Element zero) {
    if constexpr (std::integral<Element> && sizeof(Element) >= 4) work(zero);
  });
}

void convert_integers_to_pixels(const Array& samples, MutableBytes into) {
  const DType dtype = samples.dtype();
  if (dtype == DType::I8) flip_sign_bits<std::uint8_t>(samples.bytes(), into);
  if (dtype == DType::I16) flip_sign_bits<std::uint16_t>(samples.bytes(), into);
  with_wide_integer(dtype, [&]<class Integer>(Integer) {
    const double scale = 1 / white_of<Integer>();
    std::ranges::transform(samples.values<Integer>(), mutable_view_as<float>(into).begin(),
                           [&](Integer value) { return static_cast<float>(static_cast<double>(value) * scale); });
  });
}

}  // namespace

bool needs_integer_samples(DType dtype) { return !is_float(dtype) && (is_signed(dtype) || size_of(dtype) > 2); }

void set_integer_samples(Image& image, Array samples, const DecodeOptions& options) {
  const Shape& shape = samples.shape();
  const DType dtype = samples.dtype();
  const Depth depth = dtype == DType::I8 ? Depth::U8 : dtype == DType::I16 ? Depth::U16 : Depth::F32;
  image.pixels = options.make_pixels({shape[1], shape[0], shape.size() == 2 ? 1 : shape[2], depth});
  if (!options.header_only) convert_integers_to_pixels(samples, image.pixels.bytes());
  image.integers = std::make_shared<const Array>(std::move(samples));
}

Array integers_from(const Array& pixels, DType dtype) {
  Array samples(dtype, shape_of(layout_of(pixels)));
  if (dtype == DType::I8) flip_sign_bits<std::uint8_t>(pixels.bytes(), samples.bytes());
  if (dtype == DType::I16) flip_sign_bits<std::uint16_t>(pixels.bytes(), samples.bytes());
  with_wide_integer(dtype, [&]<class Integer>(Integer) {
    using Limits = std::numeric_limits<Integer>;
    const double white = white_of<Integer>();
    std::ranges::transform(view_as<float>(pixels.bytes()), samples.values<Integer>().begin(), [&](float value) {
      const double nearest = std::isnan(value) ? 0 : std::round(value * white);
      if (nearest >= white) return Limits::max();
      return static_cast<Integer>(std::max(nearest, static_cast<double>(Limits::min())));
    });
  });
  return samples;
}

Array stored_samples(const Image& image) {
  Array samples = image.integers ? *image.integers : image.pixels;
  samples.reshape(shape_of(image.layout()));
  return samples;
}

}  // namespace gpuc
