#pragma once

#include "runtime/array_input.hpp"

namespace gpuc {

/// Arrays of one shape as one array, along a new first axis. Its type holds all of theirs, and its georeferencing is
/// the first one's, for its second and third axes.
///
/// Memory and open files do not grow with their number: `open` is called for each at once, and again whenever a file
/// that was closed is needed. Any thread may call it, for as long as the result lives. An array that cannot be read in
/// parts is kept in a temporary file.
ArrayInput open_stack(const std::string& name, const std::vector<std::string>& paths,
                      const std::function<ArrayInput(const std::string& path)>& open, const Job& job);

}  // namespace gpuc
