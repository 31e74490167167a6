#pragma once

#include "array/annotated.hpp"

// A gap is an element that has no data. A raster shows its gaps by a marker value, by a mask, or by both. In between,
// they travel as a `valid` byte for each element, which is 0 at a gap.

namespace gpuc {

/// Whether the type can hold the marker.
bool has_marker_value(DType dtype, double marker);

/// The `valid` bytes of a part of a raster, whose `elements` start at the one numbered `first`.
Bytes find_gaps(const ArrayInfo& info, std::size_t first, ByteView elements);

/// Writes the marker into the gaps. Returns false if an element that has data would pass for it, NaN aside.
bool mark_gaps(MutableBytes elements, DType dtype, ByteView valid, double marker);

/// Makes the elements that pass for the marker equal to it.
void snap_to_marker(MutableBytes elements, DType dtype, double marker);

/// The least float type that holds every value of this one; f64 for 64-bit integers, though it does not.
DType float_type_for(DType dtype);

/// As floats, with NaN in the gaps and each band's scaling applied.
AnnotatedArray as_measured_values(const AnnotatedArray& raster);

}  // namespace gpuc
