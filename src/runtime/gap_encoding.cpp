#include "runtime/gap_encoding.hpp"

#include <cmath>

#include "array/gaps.hpp"
#include "base/fail.hpp"

namespace gpuc {

GapEncoding GapEncoding::preferred(const Marker& marker, DType dtype, bool is_described) {
  const bool fits = marker.value && has_marker_value(dtype, *marker.value);
  if (!fits && marker.origin == Marker::Origin::ResultOption)
    fail("--result-nodata is {}, which does not fit {}", marker.value.value_or(NAN), name_of(dtype));
  if (fits && (is_described || marker.origin != Marker::Origin::File)) return {marker.value};
  return safe(dtype, is_described);
}

GapEncoding GapEncoding::safe(DType dtype, bool is_described) {
  return is_float(dtype) ? GapEncoding{NAN} : GapEncoding{{}, is_described};
}

}  // namespace gpuc
