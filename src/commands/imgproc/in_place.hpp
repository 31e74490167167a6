#pragma once

#include <string>
#include <vector>

#include "commands/imgproc/work.hpp"

// An output that replaces its own input leaves no original to go back to.

namespace gpuc::imgproc {

/// Under whatever names, and also if the input is stdin. Another hard link to the input is a new file, since the input
/// outlives its replacement.
bool replaces_its_input(const Task& task, const Invocation& call);

/// The file beside a picture that places its pixels on a map, if there is one.
std::optional<std::string> georeferencing_sidecar(const std::string& picture, const Invocation& call);

/// Throws, naming --force, unless there are none.
void refuse_losses(const std::vector<std::string>& losses);

}  // namespace gpuc::imgproc
