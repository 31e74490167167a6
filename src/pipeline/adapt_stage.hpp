#pragma once

#include "pipeline/context.hpp"

// Gives each program's adaptive steps the picture's statistics, as soon as its pixels can be had.

namespace gpuc::imgproc {

/// For all renditions but those whose pixels the device has still to decode. It waits for the frame before to get this
/// far.
void adapt_on_host(Picture& picture);

/// A program, and the source that it is to render.
struct AdaptiveJob {
  image::Program* program;
  Array source;
};

/// For the renditions whose pixels the device has decoded.
void adapt_after_decoding(const StageContext& context, std::span<const AdaptiveJob> jobs);

}  // namespace gpuc::imgproc
