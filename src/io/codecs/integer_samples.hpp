#pragma once

#include "io/codecs/codec.hpp"

// Pictures of signed integers, and of integers wider than 16 bits. Their pixels stand for the numbers like this:
//
//   signed, 8 or 16 bits   the same depth, with the type's least value as black and its greatest as white
//   32 or 64 bits          floats, with 0 as black and the type's greatest value as white

namespace gpuc {

bool needs_integer_samples(DType dtype);

/// Sets `image.integers`, and `image.pixels` to match. The shape is height x width, and perhaps x channels.
/// With `options.header_only`, only the type and shape of `samples` are used.
void set_integer_samples(Image& image, Array samples, const DecodeOptions& options);

/// Converts such pixels back to integers, rounding to nearest.
Array integers_from(const Array& pixels, DType dtype);

/// The samples for TIFF or .npy to store: `image.integers` if it has them, and else its pixels. The shape is height x
/// width, and then channels if there are several.
Array stored_samples(const Image& image);

}  // namespace gpuc
