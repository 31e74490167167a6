#pragma once

#include "io/codecs/codec.hpp"

// Between planar YUV and RGB. The arithmetic is in integers, so the device's kernels give the same samples.

namespace gpuc {

/// RGB or grey, of 16 bits if the planes have more than 8.
PixelLayout layout_of(const YuvFormat& format);

/// result = (matrix * (input - input_offset) + result_offset) >> shift. Inputs are first shifted up to fill 16 bits.
struct YuvTransform {
  std::array<std::array<std::int32_t, 3>, 3> matrix;
  std::array<std::int32_t, 3> input_offset;
  std::array<std::int32_t, 3> result_offset;
  std::int32_t shift;
};
YuvTransform transform_to_rgb(const YuvFormat& format);
YuvTransform transform_from_rgb(const YuvFormat& format);

/// How chroma is sampled along one axis. Its flags are words, for the kernels.
struct ChromaAxis {
  static ChromaAxis across(const YuvFormat& format);
  static ChromaAxis down(const YuvFormat& format);

  std::int32_t pixels;
  std::int32_t is_halved;
  std::int32_t is_cosited;  ///< With the first of its two pixels, and not between them.
  std::int32_t fields;      ///< 1 or 2.
};

/// Consumes the planes of one frame. Its pixels are deferred, and any part of them is converted alone.
Image read_yuv_frame(Input& input, YuvFrame frame, const DecodeOptions& options);

/// The image's YUV planes. If it has none yet, they are converted from its pixels.
Array planes_of(const Image& image, std::size_t threads);

/// The format in which to write a result as video: the source's, if that was video, with the user's choices applied.
YuvFormat yuv_format_for(const PixelLayout& result, const std::optional<YuvFrame>& source,
                         std::optional<Subsampling> subsampling, std::optional<YuvMatrix> matrix);

}  // namespace gpuc
