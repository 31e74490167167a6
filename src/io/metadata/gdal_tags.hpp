#pragma once

#include <array>

#include "io/metadata/exif.hpp"

// The two TIFF tags in which GDAL says what a raster's bands mean. Reading them does not need GDAL.
// A function that reads the XML of the metadata tag throws if that is nested past the limit.

namespace gpuc {

/// The value that marks a cell with no data.
std::optional<double> gdal_no_data(const Exif& tags);
void set_gdal_no_data(Exif& tags, std::optional<double> marker);

/// States what the values of a band, from 0, stand for: value * scale + offset.
void set_gdal_scaling(Exif& tags, std::size_t band, double scale, double offset);

/// The bands, from 0, that it labels red, green and blue, if it labels all three.
std::optional<std::array<std::size_t, 3>> gdal_colour_bands(const Exif& tags);

/// Whether it gives the band, from 0, a label other than alpha. That overrides the TIFF's own tag for alpha.
bool gdal_denies_alpha(const Exif& tags, std::size_t band);

/// Removes statistics and colour labels, which an edit makes false. If the bands were read in another order, all that
/// is said of each goes too.
void drop_stale_gdal_items(Exif& tags);

}  // namespace gpuc
