#include "formats/array.hpp"

#include "base/checked.hpp"
#include "base/fail.hpp"

namespace gpuc {

Array::Array(DType dtype, Shape shape)
    : dtype_(dtype), shape_(std::move(shape)), data_(checked_product(element_count(shape_), size_of(dtype))) {}

Array::Array(DType dtype, Shape shape, HostBuffer data)
    : dtype_(dtype), shape_(std::move(shape)), data_(std::move(data)) {
  if (bytes().size() != checked_product(element_count(shape_), size_of(dtype))) {
    fail("{} bytes are not {} of {}", bytes().size(), format_shape(shape_), name_of(dtype));
  }
}

void Array::reshape(Shape shape) {
  if (element_count(shape) != element_count(shape_))
    fail("cannot reshape {} to {}", format_shape(shape_), format_shape(shape));
  shape_ = std::move(shape);
}

void Array::require_dtype(DType wanted) const {
  if (wanted != dtype_) fail("an array of {} cannot be read as {}", name_of(dtype_), name_of(wanted));
}

}  // namespace gpuc
