#pragma once

#include "calc/formula.hpp"

namespace gpuc::calc {

// A grain is the size of which a piece of the work should be a multiple, such as that of a TIFF's tiles.

/// Sets each step's `grain` and `splits_itself`, from those of the operands.
void assign_grains(Formula& formula);

/// A step that gives the cells of another unchanged, but stores them on the way.
Step stored_copy_of(const Formula& formula, std::size_t step);

}  // namespace gpuc::calc
