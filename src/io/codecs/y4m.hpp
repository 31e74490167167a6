#pragma once

#include "io/codecs/animation.hpp"
#include "io/metadata/reframing.hpp"

// YUV4MPEG2: a line of tags, and then frames of planar YUV, each after a line of its own.

namespace gpuc {

constexpr std::string_view y4m_signature = "YUV4MPEG2";

/// Consumes the header and the first frame.
Image read_y4m(Input& input, const DecodeOptions& options);
/// Consumes another frame of the same stream.
Image read_y4m_frame(Input& input, YuvFrame stream, const DecodeOptions& options);

/// These update a stream's field order and pixel aspect ratio to match a result. The first returns false if the result
/// mixes the two fields of interlaced video.
bool reorder_y4m_fields(std::vector<std::string>& tags, const Reframing& change);
void reshape_y4m_pixels(std::vector<std::string>& tags, const Reframing& change);

/// The frames need no timing, but must be alike.
std::unique_ptr<FrameWriter> y4m_writer(const EncodeOptions& options, ByteSink sink);
void encode_y4m(const Image& image, const EncodeOptions& options, const ByteSink& sink);

}  // namespace gpuc
