#pragma once

#include "pipeline/last_stage.hpp"
#include "pipeline/work.hpp"
#include "runtime/job.hpp"

// imgproc's pipeline, from a list of inputs to their outputs. docs/architecture.md follows a picture through it.

namespace gpuc::imgproc {

/// Converts every input, and reports on each. In a batch it goes on after a bad one, and throws AlreadyReported at the
/// end.
void run_pipeline(const ImgprocOptions& options, Work work, Job& job);

/// Decodes and renders every frame of the work's inputs, for a last stage that writes no files.
void run_inspection(const ImgprocOptions& options, Work work, LastStage& inspector, Job& job);

}  // namespace gpuc::imgproc
