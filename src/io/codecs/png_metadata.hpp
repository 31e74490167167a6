#pragma once

#include "io/metadata/metadata.hpp"

namespace gpuc {

/// Takes in an ancillary chunk, if it is of a kind that we keep. Returns false if it is, but cannot be read.
/// `room` is what the file's compressed chunks may still expand to.
bool absorb_png_chunk(std::string_view type, ByteView data, Metadata& metadata, std::size_t& room);

/// Fills in what the colour chunks declare, once all have been absorbed.
void interpret_png_colour(Metadata& metadata);

/// The chunks that go between the header and the pixels.
std::vector<PngChunk> png_chunks_of(const Metadata& metadata);

}  // namespace gpuc
