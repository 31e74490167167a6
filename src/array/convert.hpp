#pragma once

#include "array/array.hpp"

namespace gpuc {

/// Converts an array on the host to another type. Floats round to nearest. A value that is out of range, or is a
/// fraction where the type is an integer, is an error that gives its position.
Array convert(Array array, DType to);

/// The same for bare elements. The result is always a copy.
Array convert(ByteView elements, DType from, Shape shape, DType to);

/// The fraction of the non-zero values that would underflow in type `to`, to a subnormal or to zero.
/// It is 0 unless both types are floats and `to` has the smaller range.
double share_too_small(const Array& array, DType to);

/// As convert(), except that an f64 that is too large becomes infinity.
Array to_f32(Array array);

}  // namespace gpuc
