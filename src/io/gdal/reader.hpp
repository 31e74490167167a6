#pragma once

#include "io/array_file.hpp"
#include "io/gdal/dataset.hpp"

namespace gpuc::gdal {

/// GeoTIFF's tags, a satellite's camera model, and then GDAL's own two.
constexpr std::array<std::uint16_t, 9> tiff_tags{33550, 33922, 34264, 34735, 34736, 34737, 50844, 42112, 42113};
constexpr std::span<const std::uint16_t> georeferencing_tags = std::span(tiff_tags).first(7);

/// With all that GDAL says of it: no-data, mask, scaling and georeferencing. `name` is what messages call it.
/// With no bands named, it has them all.
ArrayFile open_raster(const Location& location, const std::string& name, const std::vector<std::size_t>& wanted,
                      std::optional<std::size_t> overview = {});

/// Where GDAL can read a raster again.
struct Origin {
  Location location;
  std::vector<int> bands;  ///< From 1.
  std::optional<std::size_t> overview = {};
};

}  // namespace gpuc::gdal
