#pragma once

#include "io/array_file.hpp"
#include "io/gdal/dataset.hpp"

namespace gpuc::gdal {

/// A TIFF with any of these tags is read through GDAL: six of GeoTIFF, the RPC camera model, and GDAL's metadata and
/// no-data tags.
constexpr std::array<std::uint16_t, 9> tiff_tags{33550, 33922, 34264, 34735, 34736, 34737, 50844, 42112, 42113};
constexpr std::span<const std::uint16_t> georeferencing_tags = std::span(tiff_tags).first(7);

/// Opens a raster with its no-data value, mask, scaling and georeferencing. Cells are read on demand, from any thread.
/// `name` is for messages. `wanted` lists bands from 1, and is empty for all of them.
ArrayFile open_raster(const Location& location, const std::string& name, const std::vector<std::size_t>& wanted,
                      std::optional<std::size_t> overview = {});

/// Where GDAL can read a raster again.
struct Origin {
  Location location;
  std::vector<int> bands;  ///< From 1.
  std::optional<std::size_t> overview = {};
};

}  // namespace gpuc::gdal
