#pragma once

#include "io/array_file.hpp"

namespace gpuc::gdal {

/// Esri's or GRASS's, however an editor saved it.
bool is_ascii_grid(Input& input);

/// GDAL reads the header. It would take a missing or mistyped cell for 0, and wrap a large one, so the cells are read
/// here.
ArrayFile open_ascii_grid(Input& input, const std::vector<std::size_t>& bands);

}  // namespace gpuc::gdal
