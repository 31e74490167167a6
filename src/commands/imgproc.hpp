#pragma once

#include "pipeline/options.hpp"
#include "runtime/job.hpp"

namespace gpuc {

void run_imgproc(ImgprocOptions& options, Job& job);

}  // namespace gpuc
