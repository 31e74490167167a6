#pragma once

#include "pipeline/destinations.hpp"
#include "runtime/job.hpp"

namespace gpuc::imgproc {

/// One for each choice among the lists of --preset: the flags, completed from the presets. The lists of --resize and
/// --format are still whole.
std::vector<Look> apply_presets(ImgprocOptions& options, const Job& job);

/// One for each combination of the values in their lists, ready to plan with. For a stack, it adds a stack's defaults.
std::vector<Look> expand_lists(const std::vector<Look>& looks, SinkKind kind, const Job& job);

}  // namespace gpuc::imgproc
