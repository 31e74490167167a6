#pragma once

#include "io/sink.hpp"
#include "runtime/job.hpp"

namespace gpuc::imgproc {

/// One .npy file or named buffer, with a row for each entry in the order of the inputs. The first sets the shape and
/// the type. With no rows, or if its only input is an archive that breaks off, nothing is written. Rows for a pipe or a
/// buffer wait in a temporary file, since their count comes first.
std::unique_ptr<Sink> stack_sink(const std::string& path, Job& job);

}  // namespace gpuc::imgproc
