#pragma once

#include "array/array.hpp"

namespace gpuc {

/// Only rounding may be lost: a float rounds to nearest, while a value that is too large for the type, or not a whole
/// number where it must be, is an error that gives its place.
Array convert(Array array, DType to);

/// The same, for elements that belong to something else.
Array convert(ByteView elements, DType from, Shape shape, DType to);

/// Of the values that are not zero, the share that would be subnormal or zero as `to`, though they are not as they are.
double share_too_small(const Array& array, DType to);

/// Never fails: what is too large becomes infinity.
Array to_f32(Array array);

}  // namespace gpuc
