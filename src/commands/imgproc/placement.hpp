#pragma once

#include "commands/imgproc.hpp"
#include "commands/imgproc/work.hpp"

// The estimates behind --device auto.

namespace gpuc::imgproc {

/// Places the job if it can be judged before any work: a batch, raw frames, or what must use Vulkan.
void place_early(const ImgprocOptions& options, const Work& work, Job& job);

/// Places a job of one input, now that its header has been read. It does nothing if the job is placed already.
void place_single(const ImgprocOptions& options, const Task& task, std::size_t width, std::size_t height, Job& job);

}  // namespace gpuc::imgproc
