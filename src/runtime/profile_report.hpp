#pragma once

#include <string>

#include "base/profiler.hpp"

namespace gpuc {

/// The total time of each stage, for a person.
std::string profile_table(const Profiler& profiler);

/// Every span, in the JSON that chrome://tracing and Perfetto open.
std::string chrome_trace(const Profiler& profiler);

}  // namespace gpuc
