#pragma once

#include "cli/command_line.hpp"
#include "pipeline/options.hpp"

namespace gpuc {

/// For the commands that take pictures through the batch pipeline.
void declare_folder_options(Options& add, ImgprocOptions& options);
/// The folder options, and those for a list of inputs.
void declare_batch_options(Options& add, ImgprocOptions& options);

}  // namespace gpuc
