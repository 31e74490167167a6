#pragma once

#include "io/array_file.hpp"
#include "io/text/cells.hpp"

namespace gpuc::gdal {

/// Whether the input starts as an Esri or GRASS ASCII grid, in any text encoding. It consumes nothing.
bool is_ascii_grid(Input& input);

/// GDAL reads the header. It would take a missing or mistyped cell for 0, and wrap a large one, so the cells are read
/// here.
ArrayFile open_ascii_grid(Input& input, const std::vector<std::size_t>& bands);

/// The cells that follow a grid's header. `info` is what the header says; its type is widened if a cell needs that.
/// It does not call GDAL.
AnnotatedArray read_grid_cells(const text::File& file, ArrayInfo info);

}  // namespace gpuc::gdal
