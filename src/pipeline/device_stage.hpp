#pragma once

#include "pipeline/context.hpp"

namespace gpuc::imgproc {

/// Decodes, renders and encodes a batch of planned pictures on the device, and waits for it. Afterwards each
/// rendition has its pixels or its JPEG scan on the host, unless its picture has failed. Any thread may call it.
void process_batch(const StageContext& context, std::span<const PicturePointer> pictures);

}  // namespace gpuc::imgproc
