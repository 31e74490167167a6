#pragma once

#include <functional>
#include <vector>

#include "commands/imgproc/work.hpp"

// Where a batch's names meet: two outputs, or an output and another input.

namespace gpuc::imgproc {

/// Throws a usage error for the first.
void refuse_collisions(const std::vector<Task>& tasks, const Invocation& call);

/// Gives a source's output, with that text for {index}.
using OutputNamer = std::function<std::string(const Source&, const std::string& index)>;

/// Removes the sources that an earlier run of the same batch made from the others.
void drop_earlier_outputs(std::vector<Source>& sources, const OutputNamer& output_of, const Invocation& call);

}  // namespace gpuc::imgproc
