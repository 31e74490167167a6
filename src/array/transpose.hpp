#pragma once

#include "array/array.hpp"

namespace gpuc {

/// NumPy's `.T`.
Array reverse_axes(const Array& array);

/// Swaps the last two axes, as NumPy's `.mT` does. A vector stays as it is.
Array transpose(Array array);

}  // namespace gpuc
