#pragma once

#include "calc/formula.hpp"

namespace gpuc::calc {

/// The kernel's text, which depends on no number in the formula.
std::string glsl_of(const Formula& formula);

/// Those numbers, as the kernel expects them.
std::vector<double> constants_of(const Formula& formula);

}  // namespace gpuc::calc
