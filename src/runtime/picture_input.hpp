#pragma once

#include "io/codecs/image.hpp"
#include "runtime/job.hpp"

namespace gpuc {

enum class ShownAs { Stored, Rgba8 };

/// A picture as a viewer shows it: upright, in sRGB, and in colours rather than a palette's indices. `Stored` keeps
/// its depth and channels, and leaves a picture of floats as it is. The user is told of any warnings.
Image read_picture_as_shown(Input input, ShownAs layout, Job& job);

}  // namespace gpuc
