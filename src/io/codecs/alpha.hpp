#pragma once

#include "io/codecs/codec.hpp"

// For decoders whose formats are loose about alpha. Alpha is the last channel.

namespace gpuc {

/// Whether every pixel is transparent, for a `share` of 0, or opaque, for 1.
bool alpha_is_all(const Array& pixels, double share);

Array without_alpha(const Array& pixels, const DecodeOptions& options);

/// Converts premultiplied alpha to straight alpha, in place.
void divide_by_alpha(const Array& pixels);

}  // namespace gpuc
