#pragma once

#include <string>

#include "io/array_file.hpp"

namespace gpuc::gdal {

enum class Resampling { Nearest, Bilinear };

/// How the grids of two georeferenced rasters differ, as in "its cells are of another size". Empty if each cell of one
/// lies on the same cell of the other.
std::string grid_difference(const ArrayInfo& raster, const ArrayInfo& other);

/// The raster resampled onto the grid of `target`, a block at a time, as gdalwarp does it. Cells that it does not
/// cover are masked. `nodata` stands in for its own marker.
AnnotatedArray aligned_to(const ArrayInfo& target, const ArrayFile& file, std::optional<double> nodata,
                          Resampling resampling, const std::string& name);

}  // namespace gpuc::gdal
