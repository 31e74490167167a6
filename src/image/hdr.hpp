#pragma once

#include <vector>

#include "image/step.hpp"
#include "io/colour/colour_space.hpp"

namespace gpuc::image {

/// The steps from PQ or HLG samples to sRGB ones, with diffuse white at 1. With `tone_maps`, what is brighter is
/// compressed to fit; docs/colour.md has the curve.
std::vector<StepPointer> hdr_to_srgb(const Hdr& hdr, bool tone_maps);

}  // namespace gpuc::image
