#pragma once

#include "gpu/context.hpp"
#include "io/codecs/yuv_frame.hpp"

// The device's conversions of one frame of video. Each adds its work to the batch, and gives the bytes that it will
// make.

namespace gpuc::image {

Tensor add_yuv_to_rgb(const Context& gpu, Batch& batch, const YuvFormat& format, const Tensor& planes);
Tensor add_rgb_to_yuv(const Context& gpu, Batch& batch, const YuvFormat& format, const Tensor& pixels);

}  // namespace gpuc::image
