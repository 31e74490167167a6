#pragma once

#include "io/codecs/codec.hpp"

// Pictures of 64-bit floats. Operations work on 32-bit floats, but those that only move pixels keep all 64 bits.

namespace gpuc {

/// What is lost in rounding them, to follow "it would lose".
constexpr std::string_view double_precision = "the precision of its 64-bit floats";

/// Sets `image.doubles`, and `image.pixels` to match. The shape is height x width, and perhaps x channels.
/// With `options.header_only`, only the shape of `samples` is used.
void set_double_samples(Image& image, Array samples, const DecodeOptions& options);

}  // namespace gpuc
