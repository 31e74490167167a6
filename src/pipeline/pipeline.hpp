#pragma once

#include "pipeline/work.hpp"
#include "runtime/job.hpp"

// imgproc's pipeline, from a list of inputs to their outputs. docs/architecture.md follows a picture through it.

namespace gpuc::imgproc {

/// Converts every input, and reports on each. In a batch it goes on after a bad one, and throws AlreadyReported at the
/// end.
void run_pipeline(const ImgprocOptions& options, Work work, Job& job);

}  // namespace gpuc::imgproc
