#pragma once

#include "io/codecs/image.hpp"

// A raster's no-data cells must not be blended with their neighbours. So they become transparent while it is worked
// on, and get their marker back afterwards.

namespace gpuc {

/// Finds the pixels in which every sample is the marker, unless the picture has alpha to go by, and sets GDAL's tag.
/// The marker is as the file stores it.
void declare_no_data(Image& image, double marker);

/// Makes the pixels where `mask` is 0 transparent, or for floats and signed or wide integers, no-data. Returns false if
/// the picture can show them in neither way.
bool apply_mask(Image& image, ByteView mask);

/// Grey or RGB, with alpha added.
Array no_data_as_alpha(const Array& pixels, const NoData& no_data);

/// Takes the alpha off, and gives the pixels that were mostly transparent.
std::vector<bool> take_alpha_as_no_data(Array& pixels);

/// Writes the marker into those cells. Any other that has come to look like one is moved to the next value.
void write_no_data(const NoData& no_data, DType dtype, MutableBytes samples);

}  // namespace gpuc
