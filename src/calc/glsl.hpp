#pragma once

#include "calc/formula.hpp"

namespace gpuc::calc {

/// The kernel's text. It depends on the formula's numbers only as far as they decide its types.
std::string glsl_of(const Formula& formula);

/// Those numbers, as the kernel expects them.
std::vector<std::uint32_t> constants_of(const Formula& formula);

/// What the kernel reads, in the order of its buffers: each operand, followed by its mask if it has one.
std::vector<Array> inputs_of(const Formula& formula);

}  // namespace gpuc::calc
