#pragma once

#include "array/annotated.hpp"

// A gap is an element that has no data. A raster shows its gaps by a no-data value, which is called its marker here, by
// a mask, or by both. While it is processed, they are a `valid` byte for each element, which is 0 at a gap.

namespace gpuc {

/// Whether the type can hold the marker.
bool has_marker_value(DType dtype, double marker);

/// The `valid` bytes of a part of a raster, whose `elements` start at the one numbered `first`.
Bytes find_gaps(const ArrayInfo& info, std::size_t first, ByteView elements);

/// Writes the marker into the gaps. Returns false if a reader would take a valid element for it, unless it is NaN.
bool mark_gaps(MutableBytes elements, DType dtype, ByteView valid, double marker);

/// Sets the floats that GDAL would take for the marker to exactly that, so that they can be found by comparison.
void snap_to_marker(MutableBytes elements, DType dtype, double marker);

/// The smaller of f32 and f64 that holds every value of this type. For 64-bit integers it is f64, which rounds them.
DType float_type_for(DType dtype);

/// As floats, with NaN in the gaps and each band's scaling applied.
AnnotatedArray as_measured_values(const AnnotatedArray& raster);

}  // namespace gpuc
