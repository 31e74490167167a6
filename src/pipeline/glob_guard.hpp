#pragma once

#include <string>

#include "io/invocation.hpp"

// In a folder of two photos, `imgproc *.jpg` reads as IN OUT, and would write the first over the second. The shell
// leaves no trace of the pattern, so the only way to tell that from a repeated command is to remember what gpuc wrote.

namespace gpuc::imgproc {

/// Throws a usage error if the two names are all that *.EXT matches in their folder, or are archives, and the second is
/// not gpuc's. With no cache that can be written, nothing can be remembered, and it lets everything pass.
void refuse_globbed_output(const std::string& input, const std::string& output, const Invocation& call);

/// Whether the file is as it was when remember_output() was last called for it.
bool is_remembered_output(const std::string& path, const Invocation& call);

/// Never fails. The oldest are forgotten after some thousands.
void remember_output(const std::string& path, const Invocation& call);

}  // namespace gpuc::imgproc
