#pragma once

#include "pipeline/context.hpp"

namespace gpuc::imgproc {

/// Renders a planned picture on the CPU. Where its pixels are deferred, they are decoded from `encoded` as they are
/// needed. A large result may be encoded as it is made, and then has no pixels.
void render_on_cpu(const StageContext& context, const EncodedImage& encoded, Picture& picture);

}  // namespace gpuc::imgproc
