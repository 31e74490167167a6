#pragma once

#include "io/codecs/codec.hpp"

// For decoders whose formats are loose about alpha. Alpha is the last channel.

namespace gpuc {

/// Whether every pixel's alpha is this share of full, which is 0 or 1.
bool alpha_is_all(const Array& pixels, double share);

Array without_alpha(const Array& pixels, const DecodeOptions& options);

/// In place.
void divide_by_alpha(const Array& pixels);

}  // namespace gpuc
