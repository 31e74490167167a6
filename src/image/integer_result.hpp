#pragma once

#include "array/array.hpp"
#include "image/program.hpp"

namespace gpuc::image {

/// Whether the program only moves pixels: it crops, turns, flips or picks the nearest.
bool only_moves_pixels(const Program& program);

/// A result in the type of the source's integers. If the program only moves pixels it is exact, however wide they are.
/// Otherwise it is `rendered`, rounded.
Array integer_result(const Program& program, const Array& source, const Array& rendered);

/// Where a program that only moves pixels puts these, which may have any type and number of channels.
Array moved_samples(const Program& program, const Array& source);

}  // namespace gpuc::image
