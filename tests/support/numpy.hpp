#pragma once

#include <string>

#include "support/sandbox.hpp"

// Runs Python from a test, so that NumPy and Pillow can be the reference. Any output from a script fails the test.

namespace gpuc::test {

/// Runs a Python script in a new sandbox. It must succeed and print nothing. It has `np`, `random` (seeded), `json`,
/// `os`, and `gpuc(*words, input=None)`, which gives a CompletedProcess. Without NumPy, the test is skipped.
void check_with_numpy(const std::string& script);

/// Runs such a script in this sandbox, to write inputs and the right results. It also has `save(name=array, ...)`,
/// which writes NAME.npy. Gives false if the test is skipped, and should return.
bool prepare_with_numpy(const Sandbox& box, const std::string& script);

/// Runs the functions named test_* in a script, which is named from tests/. It has NumPy and Pillow, or is skipped.
void check_with_python(const std::string& script);

}  // namespace gpuc::test
