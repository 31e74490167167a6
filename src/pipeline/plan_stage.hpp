#pragma once

#include "pipeline/context.hpp"

namespace gpuc::imgproc {

DecodeOptions decode_options(const StageContext& context);

/// Reads a frame's header, plans each of its renditions, and does the host's part of decoding it. On the CPU path it
/// renders them too. Otherwise it marks the picture for the device. Any thread may call it.
void plan_picture(const StageContext& context, Picture& picture);

}  // namespace gpuc::imgproc
