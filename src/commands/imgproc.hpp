#pragma once

#include "pipeline/options.hpp"
#include "runtime/job.hpp"

namespace gpuc {

/// Converts pictures, or lists presets, or exports a preset or a LUT, as the options ask.
void run_imgproc(ImgprocOptions& options, Job& job);

}  // namespace gpuc
