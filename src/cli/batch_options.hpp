#pragma once

#include "cli/command_line.hpp"
#include "pipeline/options.hpp"

namespace gpuc {

/// Those of every command that takes many pictures: how they are listed, and the limits on decoding them.
void declare_batch_options(Options& add, ImgprocOptions& options);

}  // namespace gpuc
