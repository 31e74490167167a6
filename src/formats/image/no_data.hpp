#pragma once

#include "formats/image/image.hpp"

// A raster's no-data cells must not be blended with their neighbours. So they become transparent while it is worked
// on, and get their marker back afterwards.

namespace gpuc {

/// The pixels in which every sample is the marker. Null if there are none, or if the picture has alpha to go by.
std::shared_ptr<const NoData> find_no_data(const Image& image, double marker);

/// Grey or RGB, with alpha added.
Pixels no_data_as_alpha(const Pixels& pixels, const NoData& no_data);

/// Takes the alpha off, and gives the pixels that were mostly transparent.
std::vector<bool> take_alpha_as_no_data(Pixels& pixels);

/// Writes the marker into those cells. Any other that has come to look like one is moved to the next value.
void write_no_data(const NoData& no_data, DType dtype, MutableBytes samples);

}  // namespace gpuc
