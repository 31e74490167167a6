#pragma once

#include <string>
#include <string_view>

namespace gpuc {

/// SPIR-V gives a variable its initial value once, where its function starts, but WebGL zeroes it each time that its
/// declaration runs. This takes valid, preprocessed GLSL. Each variable that may be declared in a loop, and has no
/// value, gets that of a new variable which is never written: `T a[3]` becomes `T z[3], a[3] = z`. The result is meant
/// for with_zeroed_variables(), which makes `z` zero.
std::string with_declarations_initialised(std::string_view glsl);

}  // namespace gpuc
