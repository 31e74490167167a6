#pragma once

#include <stop_token>
#include <variant>

#include "image/program.hpp"
#include "io/codecs/codec.hpp"

// The CPU path a band of rows at a time, so that a large picture is never held whole, and so that decoding, rendering
// and encoding overlap. The pixels are the same as CpuRenderer's.

namespace gpuc::image {

/// Pixels on the host, or the decoder that gives them. It is read to its end, wherever a crop stops.
using BandSource = std::variant<Array, RowDecoder>;

/// Gives the whole result.
Array render_in_bands(const Program& program, const BandSource& source, std::size_t threads,
                      const std::stop_token& stop);

/// Gives the result to the encoder. If the program turns a picture that is being decoded, the result is held whole.
void render_in_bands(const Program& program, const BandSource& source, StripEncoder& encoder, std::size_t threads,
                     const std::stop_token& stop);

}  // namespace gpuc::image
