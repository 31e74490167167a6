#pragma once

#include "pipeline/work.hpp"
#include "runtime/job.hpp"

// The estimates behind --device auto.

namespace gpuc::imgproc {

/// Places the job if it can be judged before any work: a batch, or raw frames.
void place_early(const ImgprocOptions& options, const Work& work, Job& job);

/// Places a job of one input, now that its header has been read.
void place_single(const ImgprocOptions& options, const Item& item, std::span<const Target> targets,
                  const PictureSize& size, double frames, Job& job);

/// How many frames of that size an input holds. For a pipe it is a guess.
double frames_in(const Item& item, std::size_t frame_bytes, const Job& job);

}  // namespace gpuc::imgproc
