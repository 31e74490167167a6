#pragma once

#include <filesystem>
#include <vector>

// The files beside a raster in which GIS programs keep its place, its no-data value and its mask.

namespace gpuc {

/// Those that exist: world files, GDAL's .aux.xml and .msk, and camera models.
std::vector<std::filesystem::path> sidecars_of(const std::filesystem::path& raster);

/// Whether its .aux.xml labels its bands in an order other than red, green, blue.
bool sidecar_reorders_colours(const std::filesystem::path& raster);

/// For a raster that has just been replaced. GDAL would trust the old one's statistics, mask and overviews.
void remove_stale_sidecars(const std::filesystem::path& raster);

/// For one that has been edited in place, and whose other sidecars still hold.
void remove_overviews(const std::filesystem::path& raster);

}  // namespace gpuc
